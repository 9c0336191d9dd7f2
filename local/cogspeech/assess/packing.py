"""Stage 8: refit one system on everybody, and write all that it needs into one folder."""

import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cogspeech import __version__
from cogspeech.asr.system import AsrSystem
from cogspeech.assess import storage
from cogspeech.assess.calibration import fit_calibration, interval_reach
from cogspeech.base.config import Conf, merge
from cogspeech.base.files import read_rows, write_json
from cogspeech.base.labels import SCORE_RANGES, control_class
from cogspeech.base.privacy import MIN_PEOPLE, without_paths
from cogspeech.base.stamps import read_stamp
from cogspeech.classify.datasets import LABEL, load_dataset
from cogspeech.classify.measures import CONTENT_UNITS, Units, all_measures, read_content_units
from cogspeech.evaluate.experiment import Experiment

_FEWEST_CONTROLS = 5  # for a range


@dataclass
class Punctuation:
    """One cross-fitted punctuation model, and the pause stage that went with the recogniser."""

    model: Path
    pause_stage: Path

    @property
    def conf(self) -> Conf:
        return read_stamp(self.model.parent).conf

    def copy_to(self, directory: Path) -> Conf:
        shutil.copytree(self.model, directory)
        for path in self.pause_stage.glob("pause_stage.*"):
            shutil.copy(path, directory)
        return without_paths(self.conf) | {"text": []}


def keeps_rare_words(conf: Conf) -> bool:
    nested = (value for value in conf.values() if isinstance(value, dict))
    return conf.get("min_people", MIN_PEOPLE) < MIN_PEOPLE or any(map(keeps_rare_words, nested))


def system_name(experiment: Experiment) -> str:
    """Its name in the results or, where a path among the options may have got into that, its conf's."""
    stamps = [experiment.stamp, *map(read_stamp, experiment.paths("encoders"))]
    has_paths = any("/" in stamp.conf_overrides for stamp in stamps)
    return Path(experiment.stamp.conf_file).stem if has_paths else experiment.options["system"]


def _input_kind(experiment: Experiment) -> str:
    return experiment.source.name.partition(":")[0]


def _refit(experiment: Experiment, name: str, out: Path) -> dict[str, Any]:
    task, estimator, context = experiment.task, experiment.estimator(), experiment.context(None)
    if (epochs := experiment.directory / "epochs.tsv").exists():
        context.epochs = statistics.median_high(int(row["epoch"]) for row in read_rows(epochs) if row["chosen"] == "1")
    estimator.fit(task.dataset.samples, task.targets, context)
    conf = merge(experiment.stamp.conf, estimator.export(out, experiment.study.lang))
    storage.save({"conf": conf, "state": estimator.state()}, out / name)
    rows = read_rows(experiment.directory / "predictions.csv")
    if task.classes:
        return {"file": name, "classes": task.classes, "calibration": fit_calibration(rows, task.classes)}
    return {
        "file": name,
        "reach": interval_reach(rows),
        "range": SCORE_RANGES.get(task.target),
        "seen": estimator.range_,
    }


def _control_ranges(experiment: Experiment, units: Units) -> dict[str, list[float]]:
    """The middle 90% of each measure among the controls, with timing too where they have audio."""
    source = experiment.source
    values: dict[str, np.ndarray] = {}
    for each in (replace(source, name=f"audio+{source.name}"), source)[source.has_audio :]:
        dataset = load_dataset(experiment.study, LABEL, each)
        control = control_class(dataset.truth)
        rows = [
            all_measures(s, units) for s, truth in zip(dataset.samples, dataset.truth, strict=True) if truth == control
        ]
        values |= {name: np.array([row.get(name, np.nan) for row in rows]) for row in rows[:1] for name in row}
    known = {name: column[~np.isnan(column)] for name, column in values.items()}
    return {
        name: np.percentile(column, [5, 95]).tolist()
        for name, column in known.items()
        if len(column) >= _FEWEST_CONTROLS
    }


def pack(
    experiments: list[Experiment], recogniser: AsrSystem | None, punctuation: Punctuation | None, caveat: str, out: Path
) -> Iterator[float]:
    """Yields the share that is done."""
    units = read_content_units(CONTENT_UNITS)
    manifest: dict[str, Any] = {"format": storage.FORMAT, "cogspeech": __version__, "lang": experiments[0].study.lang}
    manifest |= {"system": system_name(experiments[0]), "caveat": caveat, "content_units": units, "inputs": {}}
    # A corpus may lack one of the columns that the conf adjusts for.
    conf, recordings = experiments[0].stamp.conf, experiments[0].study.recordings
    facts = ("age", "education") if "demographics" in conf.get("views", {}) else conf.get("adjust_for", [])
    manifest["needs"] = [fact for fact in facts if any(row[fact] for row in recordings)]
    for number, experiment in enumerate(experiments, 1):
        if (kind := _input_kind(experiment)) not in manifest["inputs"]:
            manifest["inputs"][kind] = {"targets": {}, "control_ranges": _control_ranges(experiment, units)}
        manifest["inputs"][kind]["targets"][experiment.task.target] = _refit(experiment, f"estimator{number}.json", out)
        yield number / len(experiments)
    if recogniser:
        recogniser.copy_to(out / "asr")
        manifest["asr"] = {
            key: without_paths(getattr(recogniser, key)) for key in ("conf", "decode", "fbank", "search")
        }
        manifest["punctuation"] = punctuation and punctuation.copy_to(out / "punctuation")
    write_json(out / storage.MANIFEST, manifest)
    for path in out.rglob("*.safetensors"):  # that library ignores the umask, which would lock colleagues out
        shutil.copymode(out / storage.MANIFEST, path)
