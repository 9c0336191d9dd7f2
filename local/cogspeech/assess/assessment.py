"""What `assess` says about one recording."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cogspeech.base.ctm import TimedWord
from cogspeech.base.vad import Span

DISCLAIMER = "This is a research tool. Its output is not a diagnosis."


@dataclass
class Score:
    value: float
    low: float  # the 90% interval
    high: float


@dataclass
class Measure:
    value: float
    low: float | None = None  # the middle 90% of the training controls
    high: float | None = None

    @property
    def outside(self) -> str:
        if self.low is None or self.high is None:
            return ""
        return "below" if self.value < self.low else "above" if self.value > self.high else ""


@dataclass
class Sentence:
    text: str
    start: float | None
    end: float | None
    tokens: list[str]
    weights: list[float]  # of each token, as `Assessment.shading` says
    words: list[TimedWord]  # where they were recognised


@dataclass
class Assessment:
    recording: str
    refused: str = ""  # the reason; nothing else is then filled in
    input: str = ""
    probabilities: dict[str, float] = field(default_factory=dict)
    scores: dict[str, Score] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    transcript: list[Sentence] = field(default_factory=list)
    shading: str = ""
    seconds: float | None = None
    speech: list[Span] = field(default_factory=list)
    pauses: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"recording": self.recording}
        row |= {f"p_{name}": f"{chance:.6f}" for name, chance in self.probabilities.items()}
        for name, score in self.scores.items():
            row |= {
                name + part: f"{value:.4f}"
                for part, value in zip(("", "_low", "_high"), vars(score).values(), strict=True)
            }
        row |= {"input": self.input, "refused": self.refused, "notes": " ".join(self.notes)}
        return row | {name: f"{measure.value:.5g}" for name, measure in self.measures.items() if name not in row}

    def summary(self) -> Iterator[str]:
        """No transcript text: consoles get logged."""
        if self.refused:
            yield f"{self.recording}: not scored: {self.refused}"
            return
        parts = [f"p({name}) {chance:.2f}" for name, chance in self.probabilities.items()]
        parts += [f"{name} {s.value:.1f} [{s.low:.1f}, {s.high:.1f}]" for name, s in self.scores.items()]
        yield f"{self.recording}: {', '.join(parts)}  (from {self.input})"
        if odd := [f"{name} {m.value:.4g} ({m.outside})" for name, m in self.measures.items() if m.outside]:
            yield f"  outside the controls' range: {', '.join(odd[:5])}" + f" and {len(odd) - 5} more" * (len(odd) > 5)
        yield from (f"  {note}" for note in self.notes)
