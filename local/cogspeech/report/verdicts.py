"""Whether each system beats each control."""

from collections.abc import Iterator
from pathlib import Path

from cogspeech.base.files import read_rows
from cogspeech.evaluate.sample_size import TOO_FEW

type Rows = list[dict[str, str]]

COLUMNS = ("task", "system", "input", "control", "metric", "gain", "low", "high", "n", "beats")
NO_VERDICT = "too few people"
_KNOWS = {
    "control_majority": "one answer for everybody",
    "control_demographics": "age, sex and education alone",
    "control_duration": "the recording's length alone",
    "control_silence": "the background sound alone",
    "control_examiner": "the examiner's words alone",
    "control_shuffled": "training on shuffled targets",
}


def predicted_systems(workdir: Path, rows: Rows) -> dict[tuple[str, str, str], Path]:
    """The directory of each (task, system, input) that has predictions."""
    return {(r["task"], r["system"], r["input"]): workdir / r["dir"] for r in rows if r["task"] not in ("asr", "punc")}


def verdict(system: Rows, control: Rows) -> dict[str, str]:
    """From their predictions. The gain is in AUC for classes, and the fall in MAE for a score."""
    from cogspeech.evaluate.paired import compare_predictions

    for metric, found in compare_predictions(system, control, is_control=True).items():
        sign = 1 if metric == "auc" else -1
        low, high = sorted([sign * found.low, sign * found.high])
        figures = {"gain": sign * found.value, "low": low, "high": high}
        beats = NO_VERDICT if not found.enough_people else "yes" if low > 0 else "no"
        cells = {name: f"{figure:z.3f}" for name, figure in figures.items()}
        return {"metric": metric, **cells, "n": str(found.n), "beats": beats}
    return {}  # no recordings in common, or only one class among them


def judge(workdir: Path, rows: Rows) -> Rows:
    """Every system against every control of its task."""
    predictions = {key: read_rows(at / "predictions.csv") for key, at in predicted_systems(workdir, rows).items()}
    controls = [key for key in predictions if key[1].startswith("control_")]
    verdicts = []
    for key in (key for key in predictions if key not in controls):
        task, system, input_name = key
        for control in (control for control in controls if control[0] == task):
            if found := verdict(predictions[key], predictions[control]):
                verdicts.append({"task": task, "system": system, "input": input_name, "control": control[1], **found})
    return verdicts


def warnings_of(verdicts: Rows) -> Iterator[str]:
    unbeaten: dict[tuple[str, str, str, str], list[str]] = {}
    for row in verdicts:
        if row["beats"] != "yes":
            meaning = f" ({_KNOWS[row['control']]})" if row["control"] in _KNOWS and row["beats"] == "no" else ""
            key = row["task"], row["system"], row["input"], row["beats"]
            unbeaten.setdefault(key, []).append(row["control"] + meaning)
    for (task, system, input_name, beats), controls in unbeaten.items():
        subject = f"{system} on {input_name}" + ("" if task == "cls" else f", for {task},")
        if beats == NO_VERDICT:
            yield f"{subject} gets no verdict against {', '.join(controls)}: {TOO_FEW}."
        else:
            yield f"{subject} does not beat {', '.join(controls)}."
