"""Noise never wins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from cogspeech.base.files import write_rows
from cogspeech.classify.datasets import Dataset
from cogspeech.classify.estimator import FitContext
from cogspeech.classify.store import Store
from cogspeech.evaluate.folds import Task
from cogspeech.evaluate.metrics import measure
from cogspeech.evaluate.roc import auc, roc_curve
from cogspeech.report.figures import _roc
from cogspeech.report.verdicts import verdict, warnings_of
from helpers import estimator, shell
from noise_corpora import invent_people, predictions, simulate


@given(st.integers(0, 10_000))
def test_auc_is_scikit_learns_within_each_fold_and_the_area_under_our_curve(seed):
    rng = np.random.default_rng(seed)
    folds = np.concatenate([[0, 0, 1, 1, 2, 2], rng.integers(3, size=30)])
    positive, scores = np.concatenate([[True, False] * 3, rng.random(30) < 0.4]), rng.random(36).round(1)
    parts = [(positive[folds == fold], scores[folds == fold]) for fold in range(3)]
    expected = np.average([roc_auc_score(*part) for part in parts], weights=[p.sum() * (~p).sum() for p, _ in parts])
    false_alarms, hits = roc_curve(positive, scores, folds)
    assert auc(positive, scores, folds, np.ones((1, 36)))[0] == pytest.approx(expected)
    assert np.trapezoid(hits, false_alarms) == pytest.approx(expected, abs=1e-6)


def test_on_noise_auc_centres_on_a_half_and_controls_are_seldom_beaten():
    """tests/noise_corpora.py does this for every system."""
    controls = {name: estimator(name) for name in ("control_majority", "control_demographics")}
    areas, beaten = simulate({"cls_tfidf": estimator("cls_tfidf")}, controls, 200, Store(), FitContext(2, control=1))
    assert {name: np.mean(values) for name, values in areas.items()} == pytest.approx(
        dict.fromkeys(areas, 0.5), abs=0.02
    )
    assert max(map(np.mean, beaten.values())) <= 0.05


def test_with_one_person_a_fold_the_majority_is_at_chance():
    samples = [visits[0] for visits in invent_people(10, Store())]
    task = Task("label", Dataset(samples, ["ad", "control"] * 5), list("abcdefghij"))
    assert measure(predictions(estimator("control_majority"), task, FitContext(2)))["auc"][0] == 0.5


def rows(chances):
    """Every other person is a patient."""
    return [
        {"recording": str(n), "speaker": str(n), "truth": "ab"[n % 2], "prediction": "a", "p_a": 1 - p, "p_b": p}
        for n, p in enumerate(chances)
    ]


def test_a_control_that_collapsed_is_no_easier_to_beat_than_chance():
    noise, perfect, backwards = rows(np.random.default_rng(0).random(60)), rows([0, 1] * 30), rows([1, 0] * 30)
    assert verdict(noise, backwards)["beats"] == "no"
    assert (verdict(perfect, backwards)["gain"], verdict(perfect, backwards)["beats"]) == ("0.500", "yes")

    def scores(guess):
        return [{"recording": str(n), "speaker": str(n), "truth": n, "prediction": guess} for n in range(41)]

    assert verdict(scores(20), scores(100))["gain"] == "0.000"


def test_compare_does_not_call_noise_better_than_a_collapsed_system(tmp_path):
    for name, chances in {"noise": np.random.default_rng(0).random(60), "backwards": [1, 0] * 30}.items():
        write_rows(tmp_path / name / "predictions.csv", list(rows(chances)[0]), rows(chances))
        write_rows(tmp_path / name / "scores.tsv", ["task", "input", "metric"], [{"task": "cls", "metric": "f1"}])
    assert "neither is better than chance" in shell("cogspeech", "compare", "noise", "backwards", cwd=tmp_path)


def test_a_handful_of_people_give_no_verdict():
    found = verdict(rows([0, 1] * 5), rows([0.5] * 10))
    assert found["beats"] == "too few people"
    (warning,) = warnings_of([found | {"task": "cls", "system": "s", "input": "i", "control": "control_majority"}])
    assert "gets no verdict against control_majority" in warning


def test_in_three_classes_the_legend_has_its_own_curves_auc():
    rng = np.random.default_rng(0)
    truth, chances = rng.choice(["ad", "control", "mci"], 90), rng.dirichlet([1, 1, 1], 90)
    chances[:, 1] += 0.3 * (truth == "control")
    predicted = [
        {"truth": t, "p_ad": p[0], "p_control": p[1], "p_mci": p[2]} for t, p in zip(truth, chances, strict=True)
    ]
    legend = _roc({"s": predicted}).axes[0].get_legend().get_texts()[0].get_text()
    assert legend == f"s (AUC {roc_auc_score(truth != 'control', -chances[:, 1]):.3f})"
