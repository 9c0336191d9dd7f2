"""Whether each system beats each control."""

from collections.abc import Iterator
from pathlib import Path

from cogspeech.base.files import read_rows

type Rows = list[dict[str, str]]

COLUMNS = ("task", "system", "input", "control", "metric", "gain", "low", "high", "n", "beats")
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


def judge(workdir: Path, rows: Rows) -> Rows:
    """The gain is in AUC for classes, and the fall in MAE for a score."""
    from cogspeech.evaluate.paired import compare_predictions

    predictions = {key: read_rows(at / "predictions.csv") for key, at in predicted_systems(workdir, rows).items()}
    controls = [key for key in predictions if key[1].startswith("control_")]
    verdicts = []
    for key in (key for key in predictions if key not in controls):
        metric, sign = ("auc", 1) if key[0] == "cls" else ("mae", -1)
        for control in (control for control in controls if control[0] == key[0]):
            if found := compare_predictions(predictions[key], predictions[control]).get(metric):
                low, high = sorted([sign * found.low, sign * found.high])
                figures = (f"{figure + 0:.3f}" for figure in (sign * found.value, low, high))
                cells = *key, control[1], metric, *figures, str(found.n), "yes" if low > 0 else "no"
                verdicts.append(dict(zip(COLUMNS, cells, strict=True)))
    return verdicts


def warnings_of(verdicts: Rows) -> Iterator[str]:
    unbeaten: dict[tuple[str, str, str], list[str]] = {}
    for row in verdicts:
        if row["beats"] == "no":
            meaning = f" ({_KNOWS[row['control']]})" if row["control"] in _KNOWS else ""
            unbeaten.setdefault((row["task"], row["system"], row["input"]), []).append(row["control"] + meaning)
    for (task, system, input_name), controls in unbeaten.items():
        target = "" if task == "cls" else f", for {task},"
        yield f"{system} on {input_name}{target} does not beat {', '.join(controls)}."
