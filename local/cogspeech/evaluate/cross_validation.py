"""The one cross-validation loop."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import clone

from cogspeech.base.files import write_json
from cogspeech.base.progress import Progress
from cogspeech.classify.estimator import Estimator, FitContext
from cogspeech.evaluate.folds import Task


def predict_fold(estimator: Estimator, task: Task, fold: str, context: FitContext) -> list[dict[str, Any]]:
    """Fit a fresh copy of the estimator without one fold, and give a row for each of that fold's recordings."""
    samples, targets, classes = task.dataset.samples, task.targets, task.classes
    train, dev, test = task.split(fold)
    context = replace(context, dev=[samples[index] for index in dev], dev_targets=targets[dev])
    model = clone(estimator).fit([samples[index] for index in train], targets[train], context)
    tested = [samples[index] for index in test]
    outputs = model.predict_proba(tested) if classes else model.predict(tested)
    rows = []
    for index, sample, output in zip(test, tested, outputs, strict=True):
        row = {
            "recording": sample.recording,
            "speaker": sample.speaker,
            "fold": fold,
            "truth": task.dataset.truth[index],
        }
        row["prediction"] = classes[output.argmax()] if classes else f"{output:.4f}"
        row |= {f"p_{name}": f"{output[number]:.6f}" for number, name in enumerate(classes)}
        rows.append({"row": row, "explanation": None if context.seed else model.explain(sample)})
    return rows


def fold_file(directory: Path, task: Task, fold: str, seed: int) -> Path:
    return directory / "folds" / f"{task.test_folds.index(fold) + 1}.seed{seed}.json"


def run_share(
    estimator: Estimator, task: Task, seeds: int, context: FitContext, directory: Path, job: int, jobs: int
) -> None:
    """One job's share of the folds and seeds, less those that an earlier run finished."""
    share = [(fold, seed) for seed in range(seeds) for fold in task.test_folds][job - 1 :: jobs]
    progress = Progress(len(share))
    estimator.announce(task.dataset.samples)
    for done, (fold, seed) in enumerate(share):

        def report(fraction: float, note: str, done: int = done, fold: str = fold) -> None:
            progress.update(done + fraction, f"fold {fold}, {note}")

        if not (path := fold_file(directory, task, fold, seed)).exists():
            print(f"fold {fold}, seed {seed}")
            this_fold = replace(context, seed=seed, checkpoint=path.with_suffix(".pt"), report=report)
            write_json(path, predict_fold(estimator, task, fold, this_fold))
        progress.update(done + 1)
