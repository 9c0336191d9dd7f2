"""The one cross-validation loop."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import clone

from cogspeech.base.files import write_json
from cogspeech.base.progress import Progress, notice
from cogspeech.classify.estimator import Estimator, FitContext
from cogspeech.evaluate.folds import Task


def predict_fold(estimator: Estimator, task: Task, fold: str, context: FitContext) -> dict[str, Any]:
    """Fit a fresh copy of the estimator without one fold, and give a row for each of that fold's recordings."""
    samples, targets, classes = task.dataset.samples, task.targets, task.classes
    train, dev, test = task.split(fold)
    surplus = task.surplus(fold, estimator.learns_from_dev)
    train, dev = ([index for index in part if index not in surplus] for part in (train, dev))
    context = replace(context, dev=[samples[index] for index in dev], dev_targets=targets[dev])
    model = clone(estimator).fit([samples[index] for index in train], targets[train], context)
    tested = [samples[index] for index in test]
    outputs = model.predict_proba(tested) if classes else model.predict(tested)
    rows, attention = [], []
    for index, sample, output in zip(test, tested, outputs, strict=True):
        row = {"recording": sample.recording, "speaker": sample.speaker, "fold": fold}
        row["truth"], row["prediction"] = (
            task.dataset.truth[index],
            classes[output.argmax()] if classes else f"{output:.4f}",
        )
        rows.append(row | {f"p_{name}": f"{output[number]:.6f}" for number, name in enumerate(classes)})
        if not context.seed and (explanation := model.explain(sample)):
            attention.append({"recording": sample.recording, **explanation})
    scores = model.dev_scores_
    epochs = [
        {
            "fold": fold,
            "epoch": number,
            "dev_score": f"{score[0]:.4f}",
            "chosen": int(number == scores.index(max(scores)) + 1),
        }
        for number, score in enumerate(scores, 1)
    ]
    return {"rows": rows, "attention": attention, "epochs": epochs}


def fold_file(directory: Path, task: Task, fold: str, seed: int) -> Path:
    return directory / "folds" / f"{task.test_folds.index(fold) + 1}.seed{seed}.json"


def _prepare(estimator: Estimator, task: Task, job: int, jobs: int) -> None:
    """Each job starts at its own place, so that by the time it reaches the others' they have stored theirs."""
    samples = task.dataset.samples
    first = len(samples) * (job - 1) // jobs
    progress = Progress(len(samples))
    for done, sample in enumerate(samples[first:] + samples[:first]):
        progress.update(done, f"reading recording {done + 1}/{len(samples)}")
        estimator.prepare(samples, sample)


def run_share(
    estimator: Estimator,
    task: Task,
    seeds: int,
    context_of: Callable[[str], FitContext],
    directory: Path,
    job: int,
    jobs: int,
) -> None:
    """One job's share of the folds and seeds, less those that an earlier run finished."""
    share = [(fold, seed) for seed in range(seeds) for fold in task.test_folds][job - 1 :: jobs]
    progress = Progress(len(share))
    estimator.announce(task.dataset.samples)
    if task.is_pooled:
        notice("no fold holds two classes: AUC is pooled, and each fold's training classes are cut to the same sizes")
    _prepare(estimator, task, job, jobs)
    for done, (fold, seed) in enumerate(share):

        def report(fraction: float, note: str, done: int = done, fold: str = fold) -> None:
            progress.update(done + fraction, f"fold {fold}, {note}")

        if not (path := fold_file(directory, task, fold, seed)).exists():
            print(f"fold {fold}, seed {seed}")
            context = replace(context_of(fold), seed=seed, checkpoint=path.with_suffix(".pt"), report=report)
            write_json(path, predict_fold(estimator, task, fold, context))
        progress.update(done + 1)
