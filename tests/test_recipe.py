"""The whole recipe, as users run it, on part of the demo laid out as Pitt is."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest

from cogspeech.base.ctm import pauses_after, read_ctm
from cogspeech.base.files import read_rows
from cogspeech.base.study import Study
from cogspeech.base.tables import read_table
from cogspeech.base.text import words_of
from helpers import DEMO, ROOT, shell, write


def rebuilt(printed):
    return re.findall(r"(?:building|resuming) (\S+?):?(?: |$)", printed, re.MULTILINE)


def results(work):
    rows = read_rows(work / "exp/results.tsv")
    keyed = {(row["task"], row["system"], row["input"], row["metric"]): float(row["value"]) for row in rows}
    assert len(keyed) == len(rows)
    return keyed


def demo_table(path, rows):
    lines = (f"{row['speaker']},{row['label']},{DEMO / row['transcript']}\n" for row in rows)
    return write(path, "speaker,label,transcript\n" + "".join(lines))


def test_every_stage_learns_and_reports(pitt):
    work, run = pitt
    run()
    assert "Nothing to do" in run()
    scores = results(work)
    assert scores["asr", "asr_tiny", "all", "wer"] < 40
    assert scores["punc", "punc_birnn_folds2", "manual", "f1"] > 60
    assert {key[2] for key in scores if key[1] == "cls_bhann_epochs_3"} == {"manual", "manual_punc", "asr:tiny"}
    report = (work / "exp/RESULTS.md").read_text()
    assert "| recordings | 477 | 60 |" in report
    assert "cls_bhann_epochs_3, asr:tiny" in report
    assert "cookie" not in report
    predictions = read_rows(work / "exp/cls_bhann_epochs_3_asr_tiny/predictions.csv")
    assert list(predictions[0]) == ["recording", "speaker", "fold", "truth", "prediction", "p_ad", "p_control"]
    assert len({(row["speaker"], row["fold"]) for row in predictions}) == len({row["speaker"] for row in predictions})
    attention = (work / "exp/cls_bhann_epochs_3_manual/attention.jsonl").read_text().splitlines()
    assert [json.loads(line)["recording"] for line in attention] == [row["recording"] for row in predictions]


def test_pauses_survive_recognition_and_punctuation_keeps_the_words(pitt):
    work, _ = pitt
    heard, segments = read_ctm(work / "exp/asr_tiny/decode/all/ctm"), read_table(work / "data/all/segments")
    restored = read_table(work / "exp/punc_birnn_folds2/asr_tiny/text")
    assert {key: words_of(text.split()) for key, text in restored.items()} == {
        k: [w.word for w in v] for k, v in heard.items()
    }
    agree = {True: [], False: []}
    for key, text in read_table(work / "data/all/text.punc").items():
        recording, start, end = segments[key].split()
        inside = [word for word in heard[recording] if float(start) - 0.01 <= word.start < float(end)]
        long_pause = "<pause2>" in text or "<pause3>" in text
        agree[long_pause].append(any(pause > 1 for pause in pauses_after(inside)[:-1]) == long_pause)
    assert min(sum(matches) / len(matches) for matches in agree.values()) > 0.7


def test_another_recogniser_stands_beside_the_first(pitt):
    work, run = pitt
    las = ["--asr_config", "conf/asr_las_small.yaml", "--asr_tag", "las", "--token_type", "bpe", "--nbpe", 60]
    write(work / "conf/decode_short.yaml", "{beam_size: 2, maxlenratio: -2}")
    las += ["--asr_args", "--max_epoch 1 --num_iters_per_epoch 3", "--inference_config", "decode_short"]
    run("--stage", 3, "--stop-stage", 5, *las)
    assert {key[1] for key in results(work) if key[0] == "asr"} == {"asr_tiny", "asr_las_decode_short"}


def test_across_corpora_each_person_is_scored_through_an_encoder_that_never_heard_them(pitt, tmp_path):
    work, run = pitt
    rows = [row for row in read_rows(DEMO / "corpus.csv") if row["speaker"] >= "050"]
    lines = (f"x{r['speaker']},{r['label']},{DEMO / r['audio']},{DEMO / r['transcript']}\n" for r in rows)
    extra = write(tmp_path / "extra.csv", "speaker,label,audio,transcript\n" + "".join(lines))
    options = ["--cls_config", "cls_encoder_last", "--cls_args", "--epochs 1", "--extra_train", extra]
    run("--stage", 7, "--stop-stage", 7, *options, "--cross_corpus", "true")
    (directory,) = work.glob("exp/cls_encoder_last*_only_audio")
    study = Study(work / "data")
    predictions = read_rows(directory / "predictions.csv")
    assert len(predictions) == 60
    assert all(study.folds[row["speaker"]] in study.groups(2)[row["fold"]] for row in predictions)


def test_an_edit_rebuilds_just_what_depends_on_it(pitt):
    work, run = pitt
    run()
    write(work / "conf/punc_birnn.yaml", "{model: birnn, hidden_size: 32, epochs: 1, pause_stage: false}")
    assert "run again with --stage 6" in run("--stage", 7, ok=False)
    assert not any(key[0] == "punc" for key in results(work))
    assert rebuilt(run()) == [
        "exp/punc_birnn_folds2",
        "exp/punc_birnn_folds2/manual",
        "exp/punc_birnn_folds2/asr_tiny",
        "exp/cls_bhann_epochs_3_manual_punc",
        "exp/cls_bhann_epochs_3_asr_tiny",
        "exp/measures_asr_tiny",
        "exp/model",
    ]
    assert (work / "exp/punc_birnn_folds2/.replaced/1/fold1/model.safetensors").exists()
    write(work / "data/all/text", (work / "data/all/text").read_text().replace(" boy ", " lad ", 1))
    assert rebuilt(run("--stop-stage", 2)) == []
    assert all("svm" in system for _, system, _, _ in results(work))  # another test's, which reads no text
    assert "data/all/text changed); run again with --stage 3" in run("--stage", 4, ok=False)


def test_transcripts_alone_with_extra_training_a_kill_and_a_second_run(tmp_path):
    rows = read_rows(DEMO / "corpus.csv")
    table = demo_table(tmp_path / "own.csv", [row for row in rows if row["speaker"] <= "040"])
    extra = demo_table(tmp_path / "extra.csv", [row for row in rows if row["speaker"] >= "040"])
    command = [ROOT / "run.sh", "--corpus", table, "--punc_config", "none", "--cls_config", "cls_tfidf", "--folds", "4"]
    command += ["--controls", "false"]
    first = subprocess.Popen([*command, "--workdir", tmp_path / "a"], start_new_session=True, stderr=subprocess.DEVNULL)
    while not (tmp_path / "a/exp/cls_tfidf_manual/log").exists():
        assert first.poll() is None
        time.sleep(0.02)
    os.killpg(first.pid, signal.SIGSTOP)
    assert "another run is working here" in shell(*command, "--workdir", tmp_path / "a", ok=False)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    printed = shell(*command, "--workdir", tmp_path / "a", "--extra_train", extra)
    assert "stage 2: passed over, since the corpus has no audio" in printed
    assert "resuming" in printed
    assert "under another name" in printed
    shell(*command, "--workdir", tmp_path / "b", "--nj", 1)
    plain, uninterrupted, added = (
        read_rows(next(tmp_path.glob(f"{name}/predictions.csv")))
        for name in ("a/exp/cls_tfidf_manual", "b/exp/cls_tfidf_manual", "a/exp/cls_tfidf_extra_*")
    )
    assert [row["prediction"] for row in plain] == [row["prediction"] for row in uninterrupted]
    assert [(row["recording"], row["fold"]) for row in added] == [(row["recording"], row["fold"]) for row in plain]
    assert added != plain
    assert results(tmp_path / "b")["cls", "cls_tfidf", "manual", "auc"] > 0.65
    shell(*command, "--workdir", tmp_path / "b", "--extra_train", extra, "--cross_corpus", "true")
    crossed = read_rows(next(tmp_path.glob("b/exp/cls_tfidf_extra_*_only_manual/predictions.csv")))
    assert [(row["recording"], row["fold"]) for row in crossed] == [(row["recording"], "test") for row in plain]
    assert "belongs to the corpus" in shell(ROOT / "run.sh", "--corpus", extra, "--workdir", tmp_path / "a", ok=False)


def test_the_wheel_holds_the_recipe_and_runs_elsewhere(tmp_path):
    uv = shutil.which("uv", path=f"{os.environ['PATH']}:{ROOT}/.venv-uv/bin") or pytest.skip("uv is not installed")
    shell(uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert not any(re.search("/(exp|dump|data|work)/", name) for name in zipfile.ZipFile(wheel).namelist())
    shell(
        uv, "pip", "install", "--quiet", "--no-deps", "--python", sys.executable, "--target", tmp_path / "site", wheel
    )
    (tmp_path / "empty").mkdir()
    shell(
        tmp_path / "site/bin/cogspeech",
        "run",
        "--stop-stage",
        1,
        cwd=tmp_path / "empty",
        PYTHONPATH=str(tmp_path / "site"),
    )
    assert f"{tmp_path}/site/cogspeech/recipe/egs/demo" in (tmp_path / "empty/data/all/wav.scp").read_text()
