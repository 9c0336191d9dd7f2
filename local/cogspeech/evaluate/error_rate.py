"""Word and character error rates, with sclite's alignments and Kaldi's summary line."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched

from cogspeech.evaluate.alignment import GAP, align
from cogspeech.evaluate.bootstrap import ratio_interval

_AT_ONCE = 2000

type Pair = tuple[str, str, list[str], list[str]]  # utterance, speaker, reference, hypothesis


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


class Alignment:
    __slots__ = ("counts", "pairs", "speaker", "utterance")

    def __init__(self, utterance: str, speaker: str, pairs: list[tuple[str, str]]) -> None:
        self.utterance, self.speaker, self.pairs = utterance, speaker, pairs
        wrong = [pair for pair in pairs if pair[0] != pair[1]]
        inserted, deleted = sum(said == GAP for said, _ in wrong), sum(heard == GAP for _, heard in wrong)
        substituted = len(wrong) - inserted - deleted
        self.counts = Counts(1, len(pairs) - len(wrong), substituted, deleted, inserted, int(bool(wrong)))

    def lines(self) -> str:
        """As in sclite's report: errors in capitals, gaps as stars."""
        reference, hypothesis, verdicts = [], [], []
        for said, heard in self.pairs:
            if said == heard:
                reference.append(said)
                hypothesis.append(said)
                verdicts.append(" " * len(said))
            else:
                width = max(len(said), len(heard))
                reference.append(said.upper().ljust(width) if said else "*" * width)
                hypothesis.append(heard.upper().ljust(width) if heard else "*" * width)
                verdicts.append(("S" if said and heard else "D" if said else "I").ljust(width))
        counts = self.counts
        return (
            f"id: ({trn_id(self.utterance, self.speaker)})\n"
            f"Scores: (#C #S #D #I) {counts.correct} {counts.substituted} {counts.deleted} {counts.inserted}\n"
            f"REF:  {' '.join(reference)}\nHYP:  {' '.join(hypothesis)}\nEval: {' '.join(verdicts)}\n"
        )


def alignments(pairs: Iterable[Pair]) -> Iterator[Alignment]:
    for batch in batched(pairs, _AT_ONCE):
        for (utterance, speaker, _, _), aligned in zip(batch, align([pair[2:] for pair in batch]), strict=True):
            yield Alignment(utterance, speaker, aligned)


def trn_id(utterance: str, speaker: str) -> str:
    """sclite takes the speaker from before the id's first hyphen."""
    return f"{speaker.replace('-', '_')}-{utterance}".replace("(", "_").replace(")", "_")


class Tally:
    """Running totals, so that memory does not grow with the alignments."""

    def __init__(self) -> None:
        self.by_speaker: dict[str, Counts] = defaultdict(Counts)
        self.confusions: Counter[tuple[str, str]] = Counter()

    def add(self, alignment: Alignment) -> None:
        self.by_speaker[alignment.speaker].add(alignment.counts)
        if alignment.counts.wrong_utterances:
            self.confusions.update([pair for pair in alignment.pairs if pair[0] != pair[1]])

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
