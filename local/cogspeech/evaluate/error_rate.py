"""Word and character error rates, with sclite's alignments and Kaldi's summary line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cogspeech.evaluate.alignment import GAP, align
from cogspeech.evaluate.bootstrap import ratio_interval

_VERDICTS = " SDI"

type Pair = tuple[str, str, list[str], list[str]]  # sclite's id, the speaker, the reference, the hypothesis


@dataclass(slots=True)
class Counts:
    utterances: int = 0
    correct: int = 0
    substituted: int = 0
    deleted: int = 0
    inserted: int = 0
    wrong_utterances: int = 0

    @property
    def reference(self) -> int:
        return self.correct + self.substituted + self.deleted

    @property
    def errors(self) -> int:
        return self.substituted + self.deleted + self.inserted

    @property
    def rate(self) -> float:
        return 100 * self.errors / max(1, self.reference)

    def add(self, other: "Counts") -> None:
        self.utterances += other.utterances
        self.correct += other.correct
        self.substituted += other.substituted
        self.deleted += other.deleted
        self.inserted += other.inserted
        self.wrong_utterances += other.wrong_utterances

    def kaldi_line(self, metric: str) -> str:
        return (
            f"%{metric.upper()} {self.rate:.2f} [ {self.errors} / {self.reference}, "
            f"{self.inserted} ins, {self.deleted} del, {self.substituted} sub ]"
        )


class Block:
    """Some utterances, aligned."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self.words, self.said, self.heard, lengths = align([pair[2] for pair in pairs], [pair[3] for pair in pairs])
        self.wrong, self.ends = self.said != self.heard, np.cumsum(lengths).tolist()
        self.verdicts = np.select([self.said == GAP, self.heard == GAP, self.wrong], [3, 2, 1])  # as in _VERDICTS
        cells = np.repeat(4 * np.arange(len(pairs)), lengths) + self.verdicts
        self.counts = np.bincount(cells, minlength=4 * len(pairs)).reshape(-1, 4).tolist()

    def confusions(self) -> Iterator[tuple[str, str]]:
        return zip(
            *(map(self.words.__getitem__, side[self.wrong].tolist()) for side in (self.said, self.heard)), strict=True
        )

    def lines(self) -> Iterator[str]:
        """As in sclite's report: errors in capitals, gaps as stars."""
        shown = np.array([*self.words, *map(str.upper, self.words)], object)
        sizes = np.fromiter(map(len, shown), int)
        sides = [side + len(self.words) * self.wrong for side in (self.said, self.heard)]
        widths, rows = np.maximum(*sizes[sides]), []
        spaces, stars = (np.array([fill * n for n in range(sizes.max() + 1)], object) for fill in " *")
        for side in sides:
            cells, short = shown[side], sizes[side] < widths
            missing = (widths - sizes[side])[short]
            cells[short] += np.where(sizes[side[short]], spaces[missing], stars[missing])
            rows.append(cells.tolist())
        rows.append((np.array(list(_VERDICTS), object)[:, None] + spaces)[self.verdicts, widths - 1].tolist())
        for (name, _, _, _), (c, s, d, i), (a, b) in zip(
            self.pairs, self.counts, pairwise([0, *self.ends]), strict=True
        ):
            yield (
                f"id: ({name})\nScores: (#C #S #D #I) {c} {s} {d} {i}\n"
                f"REF:  {' '.join(rows[0][a:b])}\nHYP:  {' '.join(rows[1][a:b])}\nEval: {' '.join(rows[2][a:b])}\n\n"
            )


def trn_id(utterance: str, speaker: str) -> str:
    """sclite takes the speaker from before the id's first hyphen."""
    return f"{speaker.replace('-', '_')}-{utterance}".replace("(", "_").replace(")", "_")


class Tally:
    """Running totals, so that memory does not grow with the alignments."""

    def __init__(self) -> None:
        self.by_speaker: dict[str, Counts] = defaultdict(Counts)
        self.confusions: Counter[tuple[str, str]] = Counter()

    @classmethod
    def of(cls, block: Block) -> "Tally":
        tally = cls()
        for pair, (c, s, d, i) in zip(block.pairs, block.counts, strict=True):
            tally.by_speaker[pair[1]].add(Counts(1, c, s, d, i, int(s + d + i > 0)))
        return tally

    def merge(self, other: "Tally") -> None:
        for speaker, counts in other.by_speaker.items():
            self.by_speaker[speaker].add(counts)
        self.confusions.update(other.confusions)

    def total(self) -> Counts:
        return add_up(self.by_speaker.values())

    def interval(self) -> list[float]:
        speakers = self.by_speaker.values()
        return ratio_interval(
            [100 * c.errors for c in speakers], [c.reference for c in speakers], list(self.by_speaker)
        )

    def table(self) -> Iterator[str]:
        """sclite's two summaries by speaker: percentages, then counts."""
        width = max(7, *map(len, self.by_speaker))
        rule = f"|{'-' * (width + 2)}+{'-' * 16}+{'-' * 50}|"
        heads = "".join(f"{head:>8}" for head in ("Corr", "Sub", "Del", "Ins", "Err", "S.Err"))
        for title, total_name in (("SYSTEM SUMMARY PERCENTAGES by SPEAKER", "Sum/Avg"), ("RAW COUNTS", "Sum")):
            yield from (title, rule, f"| {'SPKR':<{width}} | {'# Snt':>6} {'# Wrd':>7} | {heads} |", rule)
            for name, c in [*sorted(self.by_speaker.items()), (total_name, self.total())]:
                values = (c.correct, c.substituted, c.deleted, c.inserted, c.errors)
                if total_name == "Sum":
                    cells = "".join(f"{value:8}" for value in (*values, c.wrong_utterances))
                else:
                    cells = "".join(f"{100 * value / max(1, c.reference):8.1f}" for value in values)
                    cells += f"{100 * c.wrong_utterances / c.utterances:8.1f}"
                yield f"| {name:<{width}} | {c.utterances:6} {c.reference:7} | {cells} |"
            yield from (rule, "")


def add_up(parts: Iterable[Counts]) -> Counts:
    total = Counts()
    for counts in parts:
        total.add(counts)
    return total
