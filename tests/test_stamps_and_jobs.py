import os
import signal
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.base import stamps
from cogspeech.base.config import parse_overrides
from cogspeech.base.errors import UserError
from cogspeech.tools.plan_classifiers import as_arguments
from helpers import ROOT, noise, shell, write


def wanted(folder):
    return stamps.describe(folder / "out", folder / "conf.yaml", "", {}, [folder / "input"])


@pytest.fixture
def built(tmp_path):
    write(tmp_path / "conf.yaml", "rate: 1e-3\nnet: {size: 2}\n")
    write(tmp_path / "input", "one")
    stamps.begin(tmp_path / "out", wanted(tmp_path), False)
    write(tmp_path / "out/text", "made")
    write(tmp_path / "out/other", "made")
    write(tmp_path / "out" / stamps.SOURCES, f"{write(tmp_path / 'audio', 'sound')}\n")
    stamps.finish(tmp_path / "out")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("conf.yaml", "# a comment\nnet:\n  size: 2\nrate: 0.001\n", None),
        ("input", "one", None),
        ("out/text", "edited by hand", None),
        ("conf.yaml", "rate: 1e-3\nnet: {size: 3}\n", "conf key net.size changed"),
        ("input", "two", "input changed"),
        ("audio", "another sound", "a file listed in"),
    ],
)
def test_only_a_real_change_rebuilds(built, name, text, reason):
    write(built / name, text)
    reasons = stamps.reasons_to_rebuild(built / "out", wanted(built))
    assert reasons[0].startswith(reason) if reason else reasons == []


def test_hand_edits_are_moved_aside_and_unfinished_work_is_kept(built):
    write(built / "out/text", "edited by hand")
    write(built / "input", "two")
    aside = stamps.begin(built / "out", wanted(built), False)
    assert (aside / "text").read_text() == "edited by hand"
    assert not (built / "out/other").exists()
    write(built / "out/shard", "done")
    stamps.begin(built / "out", wanted(built), False)
    assert (built / "out/shard").exists()


def test_somebody_elses_folder_is_left_alone(built):
    write(built / "theirs/notes", "precious")
    with pytest.raises(UserError, match="did not write"):
        stamps.begin(built / "theirs", wanted(built), False)
    assert (built / "theirs/notes").read_text() == "precious"


def test_overrides_in_every_spelling():
    parsed = parse_overrides("--max-epoch 3 --optim_conf lr=1e-3 --a=true b.c=x")
    assert parsed == {"max_epoch": 3, "optim_conf": {"lr": 0.001}, "a": True, "b": {"c": "x"}}


@given(st.text("a $;'\"#=-é\\", max_size=8) | st.integers() | st.lists(st.booleans()))
def test_overrides_survive_the_shell_script(value):
    assert parse_overrides(as_arguments({"key": value})) == {"key": value}


def test_a_failed_job_shows_its_cause_and_log(tmp_path):
    script = 'echo "cause $0"; [ "$0" = 1 ]'
    printed = shell("cogspeech", "jobs", "JOB=1:2", tmp_path / "JOB/x.JOB.log", "bash", "-c", script, "JOB", ok=False)
    assert printed == f"error: cause 2 (log: {tmp_path}/JOB/x.2.log)\n"
    assert (tmp_path / "JOB/x.2.log").read_text().startswith("# bash -c")


def test_a_run_that_runs_out_of_room_says_so_and_the_next_one_finishes(tmp_path):
    rows = "".join(
        f"{n},{noise(tmp_path / f'{n}.wav', 5, seed=n)},{write(tmp_path / f'{n}.txt', 'a boy')}\n" for n in range(3)
    )
    table = write(tmp_path / "t.csv", f"speaker,audio,transcript\n{rows}")
    command = [ROOT / "run.sh", "--corpus", table, "--stop_stage", 2, "--workdir"]
    printed = shell("bash", "-c", 'ulimit -f 100 && exec "$@"', "-", *command, tmp_path / "a", ok=False)
    assert "File too large" in printed
    arks = []
    for name in "ab":
        shell(*command, tmp_path / name)
        arks.append([path.read_bytes() for path in sorted((tmp_path / name).glob("dump/*/*/feats.ark"))])
    assert arks[0] == arks[1] != []


def test_stopping_the_runner_leaves_no_job(tmp_path):
    command = ["cogspeech", "jobs", tmp_path / "log", "bash", "-c", f"echo $$ >{tmp_path}/pid; exec sleep 60"]
    runner = subprocess.Popen(command)
    while not (tmp_path / "pid").exists() or not (tmp_path / "pid").read_text():
        time.sleep(0.02)
    runner.send_signal(signal.SIGTERM)
    assert runner.wait() == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--stop-stag", "3"], "did you mean --stop_stage?"),
        (["--stage", "two"], "takes a whole number"),
        (["--stage", "5", "--stop-stage", "4"], "comes after"),
        (["--egs", "pit"], "did you mean pitt?"),
        (["--egs", "pitt"], "needs --corpus"),
        (["--asr_config", "conf/asr_lass.yaml"], "did you mean conf/asr_las.yaml?"),
        (["--cls_config", "conf/cls_tfidf.yaml conf/none.yaml"], "no such conf"),
        (["--dry_run", "yes"], "true or false"),
        (["stray"], "unexpected argument"),
    ],
)
def test_option_faults_get_one_line(tmp_path, arguments, message):
    printed = shell(ROOT / "run.sh", *arguments, cwd=tmp_path, ok=False)
    assert message in printed
    assert len(printed.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


def test_a_dry_run_writes_nothing_and_runs_no_option_as_code(tmp_path):
    printed = shell(ROOT / "run.sh", "--dry-run", "true", "--asr_args", "--seed '$(touch x)'", cwd=tmp_path)
    assert "steps/train_asr.sh" in printed
    assert "steps/classify.sh" in printed
    assert list(tmp_path.iterdir()) == []
