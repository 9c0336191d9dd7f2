"""Packed models, on the recipe's own small study."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from cogspeech.assess import Model, storage
from cogspeech.assess.calibration import calibrated
from cogspeech.assess.pairing import pair_files
from cogspeech.base.audio import RATE, read_audio
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows
from cogspeech.base.text import words_of
from cogspeech.corpora.transcripts import read_transcript
from cogspeech.evaluate.experiment import Experiment
from helpers import DEMO, ROOT, noise, shell, write

NEW = DEMO / "audio/060-0.opus", DEMO / "cha/060-0.cha"


@pytest.fixture(scope="module")
def moved(pitt, tmp_path_factory):
    """The first system's model, away from its work directory."""
    work, run = pitt
    run()
    return shutil.copytree(work / "exp/model", tmp_path_factory.mktemp("elsewhere") / "my model")


@pytest.mark.parametrize("conf", ["cls_bhann", "cls_fusion", "cls_svm_egemaps", "cls_encoder_last"])
def test_assess_gives_what_the_stage_code_gives(pitt, tiny_encoders, conf):
    work, run = pitt
    settings = {"cls_bhann": "--epochs 3", "cls_fusion": " ".join(tiny_encoders), "cls_encoder_last": "--epochs 1"}
    quick = settings.get(conf, "--views.opensmile.feature_set emobase")
    run("--stage", 7, "--cls_config", conf, "--cls_args", quick)
    model = Model(work / "exp/model")
    for path in (path for path in (work / "exp/model").rglob("*") if path.is_file()):
        content = path.read_bytes()
        assert str(work.parent).encode() not in content and str(ROOT).encode() + b"/" not in content, path
    built = (work / "exp/.visited").read_text().splitlines()
    systems = [work / "exp" / name for name in built if name.startswith("cls_") and "manual_punc" not in name]
    assert len(systems) == len(model.manifest["inputs"]) == {"cls_bhann": 2, "cls_fusion": 3}.get(conf, 1)
    for directory in systems:
        experiment = Experiment(directory)
        kind, task = experiment.source.name.partition(":")[0], experiment.task
        # Somebody whom the packed recogniser transcribed in stage 4.
        sample = next(s for s, fold in zip(task.dataset.samples, task.folds, strict=True) if fold == "1")
        audio, chat = DEMO / f"audio/{sample.recording}.opus", DEMO / f"cha/{sample.recording}.cha"
        times = "".join(
            f"{turn.start},{turn.end},{['inv', 'par'][turn.participant]}\n" for turn in read_transcript(chat).turns
        )
        turns = write(work / "turns.csv", f"start,end,role\n{times}")
        result = model.assess(*{"manual": [chat], "audio+manual": [audio, chat]}.get(kind, [audio, turns]))
        outputs = model.estimator(kind, "label").predict_proba([sample])[0]
        expected = calibrated(outputs, model.manifest["inputs"][kind]["targets"]["label"]["calibration"])
        assert result.input == kind
        assert list(result.probabilities.values()) == pytest.approx(expected, abs=1e-3)
        assert not sample.tokens or [token for s in result.transcript for token in s.tokens] == sample.tokens
        assert result.notes == [] or not sample.examiner


def test_a_batch_goes_on_past_bad_files_and_writes_all_three_outputs(moved, tmp_path):
    for path in NEW:
        shutil.copy(path, tmp_path / f"both{path.suffix}")
    shutil.copy(NEW[0], tmp_path / "=<i>sound.opus")
    soundfile.write(tmp_path / "short.wav", read_audio(str(NEW[0]))[: 4 * RATE], RATE)
    soundfile.write(tmp_path / "silent.wav", np.zeros(30 * RATE), RATE)
    write(tmp_path / "broken.mp3", "not audio")
    write(tmp_path / "few.txt", "A boy.")
    write(tmp_path / "chinese.txt", "男孩站在凳子上拿饼干，妈妈在洗碗。")
    command = ["cogspeech", "assess", moved, ".", "--csv", "out.csv", "--json", "out.json", "--html", "out.html"]
    printed = shell(*command, cwd=tmp_path, ok=False)
    rows = {row["recording"]: row for row in read_rows(tmp_path / "out.csv")}
    reasons = {
        "short": "s of speech was found",
        "silent": "no speech",
        "broken": "not readable",
        "few": "only 2 words",
        "chinese": "language",
    }
    for name, reason in reasons.items():
        assert reason in rows[name]["refused"]
        assert rows[name]["p_ad"] == ""
    assert [rows[name]["input"] for name in ("both", "=<i>sound")] == ["manual", "asr"]
    assert float(rows["both"]["p_ad"]) + float(rows["both"]["p_control"]) == pytest.approx(1)
    assert printed.count("All speech was scored") == 1
    assert "not a diagnosis" in printed
    page, described = (tmp_path / "out.html").read_text(), json.loads((tmp_path / "out.json").read_text())
    assert (page.count("<audio"), page.count("<i>"), "not a diagnosis" in page) == (2, 0, True)
    sentence = next(item for item in described["recordings"] if item["recording"] == "both")["transcript"][0]
    assert sentence["start"] < sentence["end"]
    assert sentence["text"] not in printed
    assert "is a folder, an input" in shell(
        "cogspeech", "assess", moved, "few.txt", "--csv", "few.txt", cwd=tmp_path, ok=False
    )


def test_a_channel_says_who_speaks_and_transcribe_writes_chat_that_reads_back(moved, tmp_path):
    own, other = read_audio(str(NEW[0])), read_audio(str(DEMO / "audio/001-0.opus"))
    soundfile.write(tmp_path / "two.wav", np.stack([np.resize(other, len(own)), own], axis=1), RATE)
    alone, chosen = Model(moved).assess(NEW[0]), Model(moved).assess(tmp_path / "two.wav", channel=2)
    assert (chosen.probabilities, chosen.notes) == (alone.probabilities, [])
    command = ["cogspeech", "transcribe", moved, NEW[0], "--format", "chat", "--output", tmp_path]
    shell(*command)
    turns = read_transcript(tmp_path / "060-0.cha").turns
    assert [words_of(turn.tokens) for turn in turns] == [words_of(sentence.tokens) for sentence in alone.transcript]
    assert "exists" in shell(*command, ok=False)


def test_a_model_holds_no_rare_words_no_pickles_and_no_recordings(tmp_path):
    rows, lines = read_rows(DEMO / "corpus.csv")[:30], ["speaker,label,mmse,transcript"]
    for number, row in enumerate(rows):
        name = "quasimodo . " * 9 * (row["speaker"] <= "002")
        text = (DEMO / row["transcript"]).read_text().replace("@End", f"*PAR:\t{name}\n@End")
        lines.append(f"{row['speaker']},{row['label']},{row['mmse']},{write(tmp_path / f'{number}.cha', text)}")
    command = [
        ROOT / "run.sh",
        "--corpus",
        write(tmp_path / "t.csv", "\n".join(lines)),
        "--folds",
        3,
        "--controls",
        "false",
    ]
    command += ["--punc_config", "none", "--cls_config", "cls_tfidf", "--workdir", tmp_path / "work"]
    shell(*command)
    model = shutil.copytree(tmp_path / "work/exp/model", tmp_path / "model")
    assert "no model is packed" in shell(*command, "--cls_args", "--views.words.min_people 2")
    with pytest.raises(UserError, match="may hold names"):
        Model(tmp_path / "work/exp/model")
    shutil.rmtree(tmp_path / "work")
    assert {path.suffix for path in model.iterdir()} == {".json", ".safetensors", ".md"}
    assert len({path.stat().st_mode for path in model.iterdir()}) == 1
    content = b"".join(path.read_bytes() for path in model.iterdir())
    assert (b"cookie jar" in content, b"quasimodo" in content, b"anonym" in content) == (True, False, False)
    score = Model(model).assess(NEW[1]).scores["mmse"]
    assert 0 <= score.low < score.value <= score.high <= 30
    with pytest.raises(UserError, match="needs a transcript"):
        Model(model).assess(NEW[0])
    write(model / "model.json", (model / "model.json").read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(UserError, match="later cogspeech"):
        Model(model)


def test_no_part_of_a_path_among_the_options_reaches_the_model(tmp_path):
    rows = read_rows(DEMO / "corpus.csv")[:30]
    lines = [
        "speaker,label,transcript",
        *(f"{row['speaker']},{row['label']},{DEMO / row['transcript']}" for row in rows),
    ]
    write(tmp_path / "t.csv", "\n".join(lines))
    write(tmp_path / "elmroad/vectors.txt", "the" + " 0.1" * 100 + "\nboy" + " 0.2" * 100 + "\n")
    command = [ROOT / "run.sh", "--corpus", "t.csv", "--folds", 3, "--controls", "false", "--punc_config", "none"]
    command += ["--cls_config", "cls_blstm", "--cls_args", "--embeddings elmroad/vectors.txt --epochs 1"]
    shell(*command, cwd=tmp_path)
    assert list(tmp_path.glob("exp/cls_*elmroad*"))
    texts = [path for path in (tmp_path / "exp/model").rglob("*") if path.suffix in (".json", ".md")]
    assert [path.name for path in texts if "elmroad" in path.read_text()] == []

    assert "Nothing to do" in shell(*command, cwd=tmp_path)
    write(tmp_path / "t.csv", "\n".join(lines[:-1]))
    shell(*command, "--stop_stage", 7, cwd=tmp_path)
    assert "rebuilding exp/model" in shell(*command, cwd=tmp_path)


def test_a_model_of_format_1_still_scores():
    result = Model(ROOT / "tests/models/format1").assess(NEW[1])
    expected = json.loads((ROOT / "tests/models/format1.expected.json").read_text())
    assert [result.probabilities["ad"], *vars(result.scores["mmse"]).values()] == pytest.approx(expected)


def test_a_model_cannot_point_outside_its_folder(tmp_path):
    storage.save({"model": tmp_path}, tmp_path / "model/estimator.json")
    with pytest.raises(UserError, match="not in the model's folder"):
        storage.load(tmp_path / "model/estimator.json")


def test_files_pair_by_name_unless_two_people_share_one(tmp_path):
    for name in (
        "audio/A.wav",
        "audio/A.mp3",
        "text/a.cha",
        "p1/visit.wav",
        "p1/visit.txt",
        "p2/visit.wav",
        "corpus.csv",
        "p1/cookie.wav",
        "p2/cookie.txt",
    ):
        write(tmp_path / name, "")
    paired = {files.name.removeprefix(f"{tmp_path}/"): len(files.paths) for files in pair_files([tmp_path])}
    assert paired == {"A": 3, "p1/visit": 2, "p2/visit": 1, "p1/cookie": 1, "p2/cookie": 1}
    assert pair_files([noise(tmp_path / "b.wav"), tmp_path / "b.wav"])[0].paths == [tmp_path / "b.wav"]
