"""Word n-gram models with Kneser-Ney or Good-Turing smoothing, as ARPA files."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

BOS, EOS = "<s>", "</s>"
_KATZ_TRUSTED = 7  # counts above this are not discounted
_FALLBACK_DISCOUNT = 0.5  # for text too small or too regular to estimate discounts from

type Ngram = tuple[str, ...]
type Sentences = Sequence[Sequence[str]]


@dataclass
class NgramModel:
    order: int
    probabilities: dict[Ngram, float] = field(default_factory=dict)
    backoffs: dict[Ngram, float] = field(default_factory=dict)

    def probability(self, ngram: Ngram) -> float:
        if ngram in self.probabilities or len(ngram) == 1:
            return self.probabilities.get(ngram, 0.0)
        return self.backoffs.get(ngram[:-1], 1.0) * self.probability(ngram[1:])

    def perplexity(self, sentences: Sentences) -> tuple[float, int]:
        """Perplexity over the known words and sentence ends, as SRILM gives it, and the number of unknown words."""
        ngrams = [ngram for words in sentences for ngram in _longest_ngrams(words, self.order)]
        known = [probability for ngram in ngrams if (probability := self.probability(ngram))]
        return math.exp(-sum(map(math.log, known)) / max(1, len(known))), len(ngrams) - len(known)

    def pruned(self, keep: Set[Ngram]) -> "NgramModel":
        """Without the other n-grams; their mass goes to backing off. `keep` holds every part of what it holds."""
        model = NgramModel(self.order)
        for size in range(1, self.order + 1):
            level = {ngram: p for ngram, p in self.probabilities.items() if len(ngram) == size and ngram in keep}
            for history, kept in _by_history(level):
                mass = sum(kept.values())
                lower = sum(model.probability(ngram[1:]) for ngram in kept) if history else 1.0
                if lower > 1 - 1e-9:  # no word is left to back off to
                    model.probabilities |= {ngram: p / mass for ngram, p in kept.items()}
                else:
                    model.probabilities |= kept
                    model.backoffs[history] = (1 - mass) / (1 - lower)
        return model

    def arpa_lines(self) -> Iterator[str]:
        levels = [sorted(ngram for ngram in self.probabilities if len(ngram) == n + 1) for n in range(self.order)]
        levels = [level for level in levels if level]
        levels[0].insert(0, (BOS,))
        yield "\\data\\"
        yield from (f"ngram {size}={len(level)}" for size, level in enumerate(levels, 1))
        for size, level in enumerate(levels, 1):
            yield f"\n\\{size}-grams:"
            for ngram in level:
                backoff = f"\t{math.log10(self.backoffs[ngram]):.6f}" if ngram in self.backoffs else ""
                yield f"{math.log10(self.probabilities.get(ngram, 1e-99)):.6f}\t{' '.join(ngram)}{backoff}"
        yield "\n\\end\\"


def _longest_ngrams(words: Sequence[str], order: int) -> Iterator[Ngram]:
    padded = (BOS, *words, EOS)
    return (padded[max(0, end - order) : end] for end in range(2, len(padded) + 1))


def all_ngrams(words: Sequence[str], order: int) -> Iterator[Ngram]:
    return (ngram[start:] for ngram in _longest_ngrams(words, order) for start in range(len(ngram)))


def _count(sentences: Sentences, order: int, continuations: bool) -> list[Counter[Ngram]]:
    """Counts by order. With `continuations`, a lower order counts the different words that precede each n-gram."""
    levels: list[Counter[Ngram]] = [Counter() for _ in range(order)]
    for words in sentences:
        for ngram in _longest_ngrams(words, order):
            levels[len(ngram) - 1][ngram] += 1
    for size in range(order - 1, 0, -1):
        for ngram, count in levels[size].items():
            levels[size - 1][ngram[1:]] += 1 if continuations else count
    return levels


def _by_history[Value](level: dict[Ngram, Value]) -> Iterable[tuple[Ngram, dict[Ngram, Value]]]:
    groups: dict[Ngram, dict[Ngram, Value]] = defaultdict(dict)
    for ngram, count in level.items():
        groups[ngram[:-1]][ngram] = count
    return groups.items()


def kneser_ney(sentences: Sentences, order: int) -> NgramModel:
    """Interpolated, with Chen and Goodman's three discounts an order."""
    model = NgramModel(order)
    for level in _count(sentences, order, continuations=True):
        seen = Counter(level.values())
        discounts = [_FALLBACK_DISCOUNT * count for count in range(4)]
        if all(seen[count] for count in range(1, 5)):
            ratio = seen[1] / (seen[1] + 2 * seen[2])
            estimates = [count - (count + 1) * ratio * seen[count + 1] / seen[count] for count in range(1, 4)]
            discounts = [0.0, *estimates] if min(estimates) > 0 else discounts
        for history, counts in _by_history(level):
            total = sum(counts.values())
            spare = sum(discounts[min(count, 3)] for count in counts.values()) / total
            for ngram, count in counts.items():
                lower = model.probabilities[ngram[1:]] if history else 1 / len(level)
                model.probabilities[ngram] = (count - discounts[min(count, 3)]) / total + spare * lower
            if history:
                model.backoffs[history] = spare
    return model


def _katz_factors(level: Counter[Ngram]) -> dict[int, float]:
    seen = Counter(level.values())
    common = (_KATZ_TRUSTED + 1) * seen[_KATZ_TRUSTED + 1] / seen[1] if seen[1] else 1.0
    factors = {}
    for count in range(1, _KATZ_TRUSTED + 1):
        turing = (count + 1) * seen[count + 1] / (count * seen[count]) if seen[count] else 0.0
        factor = (turing - common) / (1 - common) if common < 1 else 0.0
        factors[count] = factor if 0 < factor < 1 else 1 - _FALLBACK_DISCOUNT / count
    return factors


def good_turing(sentences: Sentences, order: int) -> NgramModel:
    """Katz back-off with Good-Turing discounts. The vocabulary is closed, so unigrams keep all their mass."""
    model = NgramModel(order)
    levels = _count(sentences, order, continuations=False)
    for level in levels:
        factors = _katz_factors(level)
        for history, counts in _by_history(level):
            total = sum(counts.values())
            if len(counts) == len(levels[0]):  # every word has followed: none needs the spare mass
                model.probabilities |= {ngram: count / total for ngram, count in counts.items()}
                continue
            kept = {ngram: count * factors.get(count, 1.0) for ngram, count in counts.items()}
            total += sum(kept.values()) == total  # a history with nothing discounted would forbid every other word
            model.probabilities |= {ngram: count / total for ngram, count in kept.items()}
            lower_seen = sum(model.probabilities[ngram[1:]] for ngram in counts)
            model.backoffs[history] = (1 - sum(kept.values()) / total) / (1 - lower_seen)
    return model


SMOOTHINGS = {"kneser_ney": kneser_ney, "good_turing": good_turing}
