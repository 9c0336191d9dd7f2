"""The user's own files stay, and nothing of theirs gets into a model that should not."""

import shutil

import pytest

from cogspeech.base.config import parse_overrides
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows
from cogspeech.base.jobs import Slurm
from helpers import DEMO, ROOT, shell, write

MODEL = ROOT / "tests/models/format1"


def study(folder, first=0, people=12):
    lines = ["speaker,label,transcript"]
    for number, row in enumerate(
        list({r["speaker"]: r for r in read_rows(DEMO / "corpus.csv")}.values())[first:][:people]
    ):
        write(folder / f"p{number}.cha", (DEMO / row["transcript"]).read_text())
        lines.append(f"p{number},{['control', 'ad'][number % 2]},p{number}.cha")
    return write(folder / "corpus.csv", "\n".join(lines))


def run(corpus, work, *options, ok=True):
    settings = ["--punc_config", "none", "--cls_config", "cls_tfidf", "--controls", "false", "--folds", 3]
    return shell(ROOT / "run.sh", "--corpus", corpus, "--workdir", work, *settings, *options, ok=ok)


def test_own_and_edited_reports_move_aside_and_the_model_holds_only_the_current_one(tmp_path):
    table, exp = study(tmp_path / "clinic"), tmp_path / "work/exp"
    write(exp / "RESULTS.md", "my own notes")
    run(table, exp.parent, "--stop-stage", 1)
    assert (exp / "RESULTS.md").read_text() == "my own notes"
    assert "is kept as" in run(table, exp.parent)
    write(exp / "RESULTS.md", "edited")
    write(exp / "model/.replaced/1/estimator1.json", "as an earlier release left it")
    write(table, table.read_text().rpartition("\n")[0])  # somebody withdraws
    run(table, exp.parent)
    assert sorted(path.read_text() for path in exp.glob(".replaced/*/RESULTS.md")) == ["edited", "my own notes"]
    assert not list(exp.glob(".replaced/*/results.tsv"))
    assert len(list(exp.glob(".replaced/*/model/**/estimator1.json"))) == 2
    assert not any(path.is_dir() for path in (exp / "model").iterdir())


def test_a_study_may_move_but_another_cannot_take_its_work_directory(tmp_path):
    run(study(tmp_path / "a"), tmp_path / "work", "--stop-stage", 1)
    shutil.move(tmp_path / "a", tmp_path / "moved")
    assert "belongs to the corpus" in run(study(tmp_path / "b", first=20), tmp_path / "work", ok=False)
    run(tmp_path / "moved/corpus.csv", tmp_path / "work", "--stop-stage", 1)


@pytest.mark.parametrize("option", ["--csv", "--json", "--html"])
def test_assess_replaces_only_its_own_outputs(tmp_path, option):
    command = ["cogspeech", "assess", MODEL, DEMO / "cha/060-0.cha", option]
    table = write(tmp_path / "study", "speaker,label\np1,ad\n")
    assert "name a new file" in shell(*command, table, ok=False)
    assert table.read_text() == "speaker,label\np1,ad\n"
    shell(*command, tmp_path / "out")
    shell(*command, tmp_path / "out")
    if option == "--csv":
        write(tmp_path / "out", (tmp_path / "out").read_text().replace("\n", ",my_remarks\n"))
        shell(*command, tmp_path / "out")
        assert "my_remarks" in (tmp_path / "out.replaced1").read_text()
        write(tmp_path / "out", (tmp_path / "out").read_text() + "by_hand,0.5\n")
        shell(*command, tmp_path / "out")
        assert "by_hand" in (tmp_path / "out.replaced2").read_text()


@pytest.mark.parametrize(
    ("typed", "minutes"), [("2:00:00", 120), ("90", 90), ("30:00", 30), ("1-12", 2160), ("0:00:10", 1)]
)
def test_slurms_time_is_read_as_sbatch_reads_it(typed, minutes):
    options = Slurm(1, 0, 0, 0, parse_overrides(f"time={typed} account=0123")).options
    assert (options["time"], options["account"]) == (minutes, "0123")


@pytest.mark.parametrize("token_type", ["char", "word", "bpe"])
def test_a_character_that_few_people_used_is_no_token(tmp_path, token_type):
    from cogspeech.asr.training import Recipe, _Selection, _train_tokens
    from cogspeech.base.datadir import Utterance
    from cogspeech.base.study import Split

    said = [Utterance(f"u{n}", f"s{n}", f"r{n}", list("男孩拿饼干" + "赟" * (n < 2))) for n in range(4)]
    recipe = Recipe(tmp_path, None, [], token_type, 30, "zh", 0, min_people=3)
    units = "".join(_train_tokens(_Selection(recipe), Split("main", {tmp_path: said}), recipe).units)
    assert ("饼" in units, "赟" in units) == (True, False)


def test_an_init_param_that_loads_nothing_is_refused(tmp_path):
    import torch

    from cogspeech.asr.task import check_init_param, check_model, parse_conf
    from cogspeech.base.config import load_conf

    def check(given, more=""):
        conf = load_conf(ROOT / "conf/asr_tdnn_lstm_small.yaml", f"--init_param '[\"{given}\"]' {more}")
        args = parse_conf(conf, "conf", token_list=["<blank>", "<unk>", "<sos/eos>"], input_size=120)
        check_init_param(check_model(args, "conf"), args, "conf")

    args = parse_conf(load_conf(ROOT / "conf/asr_tdnn_lstm_small.yaml"), "", token_list=list("abc"), input_size=120)
    weights = check_model(args, "").state_dict()
    torch.save(weights, tmp_path / "fits.pth")
    torch.save({f"module.{name}": tensor for name, tensor in weights.items()}, tmp_path / "renamed.pth")
    check(f"{tmp_path}/fits.pth:encoder:encoder")
    for given, more in (
        ("renamed.pth", "--ignore_init_mismatch true"),
        ("fits.pth:encodr:encoder", ""),
        ("gone.pth", ""),
    ):
        with pytest.raises(UserError, match="init_param"):
            check(f"{tmp_path}/{given}", more)
