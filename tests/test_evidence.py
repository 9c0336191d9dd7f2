"""Heads, fusion, controls and paired tests: what makes a score believable."""

import math
import random
import re

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import Ridge

from cogspeech.assess.calibration import calibrated, fit_calibration, interval_reach
from cogspeech.base import compute, vad
from cogspeech.base.audio import RATE, read_audio
from cogspeech.base.files import read_rows
from cogspeech.base.text import tokenize
from cogspeech.classify import heads
from cogspeech.classify.datasets import Dataset
from cogspeech.classify.estimator import FitContext
from cogspeech.classify.measures import CONTENT_UNITS, language_measures, read_content_units, timing_measures
from cogspeech.classify.samples import OtherTurn, Sample
from cogspeech.evaluate.cross_validation import predict_fold
from cogspeech.evaluate.folds import Task
from cogspeech.evaluate.metrics import measure
from cogspeech.evaluate.paired import compare_predictions
from cogspeech.evaluate.roc import roc_curve
from helpers import DEMO, ROOT, estimator, shell, tone, voiced, write


@pytest.mark.parametrize("width", [5, 60])
def test_the_closed_form_equals_refitting_without_each_person(width, monkeypatch):
    chance = np.random.default_rng(0)
    features, targets, people = chance.normal(size=(30, width)), chance.normal(size=30), chance.integers(14, size=30)
    monkeypatch.setattr(heads, "_PENALTIES", [2.0])
    head, wanted = heads.ridge(features, targets, 0, list(people)), heads.as_columns(targets, 0)[:, 0]
    np.testing.assert_allclose(head.weights[:, 0], Ridge(2.0).fit(features, wanted).coef_, atol=1e-8)
    for person in set(people):
        others = people != person
        expected = Ridge(2.0).fit(features[others], wanted[others]).predict(features[~others]) - wanted[others].mean()
        np.testing.assert_allclose(head.held_out[~others, 0], expected, atol=1e-8)


def test_fusion_leans_on_the_view_that_knows():
    chance = np.random.default_rng(0)
    targets = chance.integers(2, size=400)
    outputs = np.stack([targets + chance.normal(size=400), chance.normal(size=400), -targets], axis=1)[:, :, None] * [
        0,
        1,
    ]
    assert heads.combine(outputs, targets, 2, False).weights == pytest.approx([1, 0, 0], abs=0.25)


def cross_validate(model, samples, truth, folds, **context):
    task = Task("label", Dataset(samples, truth), folds)
    return [
        row for fold in task.test_folds for row in predict_fold(model, task, fold, FitContext(2, **context))["rows"]
    ]


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Forty people, each with three recordings that are all but the same."""
    folder, chance, samples = tmp_path_factory.mktemp("twins"), random.Random(0), []
    for person in range(40):
        words, pitch = chance.choices([a + b for a in "bcdfg" for b in "aeiou"], k=15), chance.uniform(100, 400)
        for visit in range(3):
            samples.append(voiced(folder, 3 * person + visit, pitch + visit / 10, 0.4))
            samples[-1].speaker, samples[-1].tokens = f"p{person}", [*words, words[visit], "."]
    return samples


@pytest.mark.parametrize(
    "name", ["cls_tfidf", "cls_bhann", "cls_svm_egemaps", "cls_hubert", "cls_fusion", "cls_encoder_last"]
)
def test_random_labels_with_repeat_visits_stay_at_chance(twins, tiny_encoders, tmp_path, name):
    settings, context = {"cls_fusion": " ".join(tiny_encoders), "cls_hubert": tiny_encoders[0]}.get(name, ""), {}
    if name == "cls_bhann":
        settings = "--epochs 3 --learning_rate 0.03 --hidden_size 8 --embedding_size 8 --batch_size 40"
    elif name == "cls_encoder_last":
        from test_audio_models import FBANK, recogniser

        settings, context = (
            "--epochs 1 --batch_size 64",
            {"recogniser": recogniser(tmp_path, "asr_las_small"), "fbank": FBANK},
        )
    areas = []
    for draw in range(8):
        order = random.Random(draw).sample(range(40), 40)
        truth, folds = (
            [value(order[n // 3]) for n in range(120)] for value in (lambda r: "ab"[r % 2], lambda r: str(r // 10))
        )
        areas.append(measure(cross_validate(estimator(name, settings), twins, truth, folds, **context))["auc"][0])
    assert 0.4 < np.mean(areas) < 0.6  # a leak would give 1


def test_a_planted_hum_and_planted_prompts_are_flagged(tmp_path):
    rows, lines = read_rows(DEMO / "corpus.csv"), ["speaker,label,audio,transcript"]
    for number, row in enumerate(list({row["speaker"]: row for row in rows}.values())[:24]):
        samples = read_audio(str(DEMO / row["audio"]))[: 6 * RATE] / 32768
        soundfile.write(tmp_path / f"{number}.wav", samples + number % 2 * 0.003 * tone(100, 6), RATE)
        prompt, said = ["thank you", "what else can you see"][number % 2], ["a boy", "um a boy"][number % 2]
        write(tmp_path / f"{number}.csv", f"start,end,role,text\n0,5,participant,{said}\n5,6,examiner,{prompt}\n")
        lines.append(f"p{number},{['control', '<b>ad'][number % 2]},{number}.wav,{number}.csv")
    write(tmp_path / "corpus.csv", "\n".join(lines))
    write(tmp_path / "own.txt", "p0-0-0001 A boy!\np1-1-0001 the boy\n")
    options = [
        "--asr_config",
        "asr_import",
        "--asr_args",
        "--hypotheses own.txt",
        "--asr_tag",
        "own",
        "--punc_config",
        "none",
    ]
    printed = shell(
        ROOT / "run.sh", "--corpus", "corpus.csv", "--folds", 4, "--cls_config", "cls_tfidf", *options, cwd=tmp_path
    )
    assert "%WER 95.00 [ 57 / 60, 0 ins, 56 del, 1 sub ]" in printed
    verdicts = {
        row["control"]: row["beats"] for row in read_rows(tmp_path / "exp/controls.tsv") if row["input"] == "manual"
    }
    assert verdicts.pop("control_shuffled")
    assert verdicts == {
        "control_majority": "yes",
        "control_duration": "yes",
        "control_silence": "no",
        "control_examiner": "no",
    }
    page = (tmp_path / "exp/report.html").read_text()
    for text in (
        printed,
        page,
        (tmp_path / "exp/RESULTS.md").read_text(),
        (tmp_path / "exp/model/README.md").read_text(),
    ):
        assert re.search(r"cls_tfidf on manual does not beat.* control_silence \(the background sound alone", text)
        assert "boy" not in text
    assert "<b>" not in page
    assert page.count("<svg") == 2
    compared = shell("cogspeech", "compare", "cls_tfidf", "exp/control_majority", cwd=tmp_path)
    assert "A 1.000, B 0.500, A - B +0.500 [0.500, 0.500], p = 0.002, 24 recordings: A is better" in compared
    assert "differs: model: linear | majority" in compared


def test_adjusting_takes_off_what_age_explains():
    chance, samples = np.random.default_rng(0), []
    ill, ages = np.arange(300) % 2, chance.uniform(50, 90, 300)
    for number, fillers in enumerate((ages - 50 + 6 * ill + chance.normal(0, 1, 300)).clip(0).astype(int)):
        samples.append(
            Sample(f"r{number}", f"s{number}", ["um"] * fillers + ["boy"] * 60, facts={"age": str(ages[number])})
        )
    truth, folds = [["control", "ill"][n] for n in ill], [str(n // 100) for n in range(300)]
    plain, adjusted = (
        measure(cross_validate(estimator("cls_measures", settings), samples, truth, folds, control=0))["auc"][0]
        for settings in ("", "--adjust_for [age]")
    )
    assert adjusted > plain + 0.1


def predictions(truth, chances, visits=1):
    return [
        {
            "recording": f"{n}-{v}",
            "speaker": str(n),
            "truth": "ab"[t],
            "prediction": "ab"[int(p > 0.5)],
            "p_a": 1 - p,
            "p_b": p,
        }
        for n, (t, p) in enumerate(zip(truth, chances, strict=True))
        for v in range(visits)
    ]


def test_repeat_visits_do_not_narrow_a_paired_interval_and_roc_is_scikit_learns():
    chance = np.random.default_rng(0)
    truth, first, second = chance.integers(2, size=60), chance.random(60).round(1), chance.random(60)
    once, thrice = (
        compare_predictions(predictions(truth, first, n), predictions(truth, second, n))["auc"] for n in (1, 3)
    )
    assert once.value == pytest.approx(metrics.roc_auc_score(truth, first) - metrics.roc_auc_score(truth, second))
    assert (once.low, once.high) == pytest.approx((thrice.low, thrice.high))
    ours, theirs = roc_curve(truth == 1, first, np.zeros(60)), metrics.roc_curve(truth, first)[:2]
    between_steps = np.arange(0.0005, 1, 0.01)
    np.testing.assert_allclose(np.interp(between_steps, *ours), np.interp(between_steps, *theirs), atol=1e-6)


def test_calibration_undoes_overconfidence_and_intervals_cover():
    chance = np.random.default_rng(0)
    true_chances = chance.uniform(0.05, 0.95, 3000)
    boastful = true_chances**3 / (true_chances**3 + (1 - true_chances) ** 3)
    calibration = fit_calibration(predictions((chance.random(3000) < true_chances).astype(int), boastful), ["a", "b"])
    assert calibrated(np.array([1, 27]) / 28, calibration)[1] == pytest.approx(0.75, abs=0.03)

    def reach(errors):
        return interval_reach([{"speaker": str(n), "truth": 0, "prediction": error} for n, error in enumerate(errors)])

    assert np.mean([abs(chance.normal()) <= reach(chance.normal(size=19)) for _ in range(1500)]) == pytest.approx(
        0.9, abs=0.025
    )
    assert reach(range(8)) is None


def test_language_measures():
    found = language_measures(
        tokenize("Um the the boy's taking coo- cookies. He he falls."), read_content_units(CONTENT_UNITS)
    )
    expected = {
        "words": 8,
        "different_words": 6,
        "sentence_length": 4,
        "content_units": 4,
        "repetitions_per_100_words": 25,
    }
    assert {name: found[name] for name in expected} == expected
    assert found["fillers_per_100_words"] == found["fragments_per_100_words"] == 12.5
    assert language_measures(tokenize("男孩偷饼干"), read_content_units(CONTENT_UNITS))["content_units"] == 3
    assert math.isnan(language_measures([], {})["lexical_diversity"])


def test_the_examiners_turn_is_no_pause(tmp_path, monkeypatch):
    monkeypatch.setattr(Sample, "detected_speech", lambda _: [(0, 2), (3, 5), (6, 7), (8, 9), (9.1, 10)])
    monkeypatch.setattr(Sample, "turn_times", lambda _: [(0, 2), (2.5, 5), (8, 10)])
    found = timing_measures(Sample("r", "s", ["word"] * 14, examiner=[OtherTurn([], 6, 7)]))
    assert (found["speech_seconds"], found["mean_pause_seconds"], found["words_per_minute"]) == (6, 1, 120)


@given(st.integers(0, 10_000), st.integers(1, 40), st.booleans())
def test_windows_cover_everything_at_one_width(length, steps, full):
    windows = compute.even_windows(length, 16 * steps, 16, full)
    assert len({end - start for start, end in windows}) == 1
    assert windows[0][0] == 0
    assert {at for start, end in windows for at in range(start, end)} >= set(range(length))
    assert len(windows) == 1 or windows[-1][1] == length


@given(st.lists(st.integers(1, 2000), min_size=2, max_size=30), st.integers(0, 50), st.integers(50, 300))
def test_phrases_keep_all_speech_and_never_overlap(lengths, start, end):
    edges = (np.cumsum(lengths) / 100).tolist()
    spans = list(zip(edges[::2], edges[1::2], strict=False))
    found = vad.phrases(spans, start, end)
    assert sorted(flat := [start, *np.ravel(found), end]) == flat
    assert all(any(a <= c and d <= b for a, b in found) for c, d in vad.within(spans, start, end))
    assert all(b - a < 30 for a, b in found)
