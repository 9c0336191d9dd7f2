"""The rows of results.tsv. Each scoring step leaves its own in `scores.tsv`; the report gathers them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from cogspeech.base.files import write_lines, write_rows

SCORES = "scores.tsv"
SUMMARY = "summary.txt"  # the lines to grep, less the directory


@dataclass
class Result:
    task: str
    system: str
    input: str
    metric: str
    value: str
    low: str
    high: str
    n: int


COLUMNS = [field.name for field in fields(Result)]


@dataclass
class Scorer:
    """Collects one system's figures."""

    task: str
    system: str
    input: str

    def result(self, metric: str, value: float, n: int, bounds: Iterable[float] = (), digits: int = 2) -> Result:
        low, high = [f"{bound:.{digits}f}" for bound in bounds] or ("", "")
        return Result(self.task, self.system, self.input, metric, f"{value:.{digits}f}", low, high, n)


def write_results(directory: Path, results: Iterable[Result], summary: Iterable[str]) -> None:
    write_rows(directory / SCORES, COLUMNS, map(asdict, results))
    write_lines(directory / SUMMARY, summary)
