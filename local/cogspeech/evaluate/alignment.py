"""sclite's alignment, for many utterances at once.

kaldialign has sclite's costs but settles ties the other way, which changes the counts of about one
badly recognised utterance in fifty.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cogspeech.base.text import UNKNOWN, is_scored

GAP = 0  # the id of a missing side
_SUBSTITUTION, _GAP_COST = 4, 3
_BOTH, _INSERT, _DELETE, _DONE = range(4)
_CELLS = 2**21  # of one batch's tables


class Aligned(NamedTuple):
    """The alignments of many utterances, end to end: a reference id and a hypothesis id at each position."""

    words: list[str]  # by id
    said: np.ndarray
    heard: np.ndarray
    lengths: np.ndarray  # each utterance's number of positions


class _Side:
    def __init__(self, sequences: Sequence[list[str]], ids: dict[str, int]) -> None:
        self.lengths = np.fromiter(map(len, sequences), int)
        self.ids = np.fromiter(map(ids.__getitem__, chain(chain.from_iterable(sequences), [""])), np.int32)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def rows(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A row of ids for each member, and its length. Whatever lies past that length affects nothing."""
        lengths = self.lengths[members]
        return self.ids.take(self.starts[members, None] + np.arange(lengths.max()), mode="clip"), lengths


def _best_moves(said: np.ndarray, rows: np.ndarray, heard: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A row of moves for each pair, padded in front. A tie goes to a substitution, then to an insertion."""
    moves = np.full((said.shape[1] + 1, len(said), heard.shape[1] + 1), _DELETE, np.uint8)
    moves[0], moves[0, :, 0] = _INSERT, _DONE
    ramp = _GAP_COST * np.arange(heard.shape[1] + 1, dtype=np.int32)
    costs = np.tile(ramp, (len(said), 1))
    for row in range(said.shape[1]):
        paired = costs[:, :-1] + np.int32(_SUBSTITUTION) * (said[:, row, None] != heard)
        costs += _GAP_COST
        np.minimum(costs[:, 1:], paired, out=costs[:, 1:])
        costs = np.minimum.accumulate(costs - ramp, axis=1) + ramp  # every run of insertions in one pass
        inserting = costs[:, 1:] == costs[:, :-1] + _GAP_COST
        moves[row + 1, :, 1:] = (costs[:, 1:] != paired) * (np.uint8(_DELETE) - inserting)
    path, members = [], np.arange(len(said))
    while rows.any() or columns.any():
        path.append(move := moves[rows, members, columns])
        rows -= (move == _BOTH) | (move == _DELETE)
        columns -= (move == _BOTH) | (move == _INSERT)
    return np.array(path[::-1]).T


def heard_outside_gaps(reference: Sequence[str], hypothesis: Sequence[str]) -> list[str]:
    """The hypothesis, less what was heard over the reference's <unk> (any number of words) or a fragment (one)."""
    heard, scale = np.array(hypothesis, str), len(hypothesis) + 1  # a free word costs 1, only to settle ties
    gap, steps = _GAP_COST * scale, np.arange(scale)
    costs = [gap * steps]  # (reference words + 1, hypothesis words + 1)

    def prices(word: str) -> tuple[np.ndarray, int, int]:
        """Of pairing this word with each one heard, of passing it over, and of a word heard after it."""
        if is_scored(word):
            return _SUBSTITUTION * scale * (heard != word), gap, gap
        return np.ones(len(heard), int), 0, 1 if word == UNKNOWN else gap

    for word in reference:
        paired, deleted, inserted = prices(word)
        row = costs[-1] + deleted
        row[1:] = np.minimum(row[1:], costs[-1][:-1] + paired)
        costs.append(np.minimum.accumulate(row - inserted * steps) + inserted * steps)
    free, column = set(), len(hypothesis)
    for number in range(len(reference), 0, -1):
        word, row, above = reference[number - 1], costs[number], costs[number - 1]
        paired, deleted, _ = prices(word)
        while row[column] != above[column] + deleted:
            column -= 1
            is_paired = row[column + 1] == above[column] + paired[column]
            if word == UNKNOWN or (is_paired and not is_scored(word)):
                free.add(column)
            if is_paired:
                break
    return [word for position, word in enumerate(hypothesis) if position not in free]


def align(references: Sequence[list[str]], hypotheses: Sequence[list[str]]) -> Aligned:
    words = list(dict.fromkeys(chain([""], *references, *hypotheses)))
    ids = {word: number for number, word in enumerate(words)}
    said, heard = _Side(references, ids), _Side(hypotheses, ids)
    sizes, lengths = np.maximum(said.lengths, heard.lengths) + 1, said.lengths.copy()
    waiting = np.flatnonzero([one != other for one, other in zip(references, hypotheses, strict=True)])
    waiting, found = waiting[np.argsort(-sizes[waiting])], []
    while len(waiting):
        members, waiting = np.split(waiting, [max(1, _CELLS // sizes[waiting[0]] ** 2)])
        found.append((members, paths := _best_moves(*said.rows(members), *heard.rows(members))))
        lengths[members] = (paths != _DONE).sum(axis=1)
    moves, ends = np.full(lengths.sum(), _BOTH), np.cumsum(lengths)
    for members, paths in found:
        moves[(ends[members, None] + np.arange(-paths.shape[1], 0))[paths != _DONE]] = paths[paths != _DONE]
    sides = np.full((2, len(moves)), GAP)
    sides[0, moves != _INSERT], sides[1, moves != _DELETE] = said.ids[:-1], heard.ids[:-1]
    return Aligned(words, sides[0], sides[1], lengths)
