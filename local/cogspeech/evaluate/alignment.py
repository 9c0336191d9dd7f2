"""sclite's alignment, for many utterances at once.

kaldialign has sclite's costs but settles ties the other way, which changes the counts of about one
badly recognised utterance in fifty.
"""

from collections.abc import Sequence

import numpy as np

GAP = ""
_SUBSTITUTION, _GAP_COST = 4, 3
_BOTH, _INSERT, _DELETE, _DONE = range(4)
_CELLS = 2**22  # of one batch's tables

type Sides = tuple[list[str], list[str]]  # reference, hypothesis


def _as_ids(sequences: list[list[str]], ids: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.array([len(sequence) for sequence in sequences])
    padded = np.zeros((len(sequences), lengths.max()), np.int32)
    words = [ids.setdefault(word, len(ids)) for sequence in sequences for word in sequence]
    padded[np.arange(lengths.max()) < lengths[:, None]] = words
    return padded, lengths


def _best_moves(batch: Sequence[Sides]) -> list[list[int]]:
    """Each pair's moves, from its end back to its start. A tie goes to a substitution, then to an insertion."""
    ids: dict[str, int] = {}
    (said, rows), (heard, columns) = (_as_ids([sides[side] for sides in batch], ids) for side in (0, 1))
    moves = np.full((said.shape[1] + 1, len(batch), heard.shape[1] + 1), _DELETE, np.uint8)
    moves[0], moves[0, :, 0] = _INSERT, _DONE
    ramp = _GAP_COST * np.arange(heard.shape[1] + 1, dtype=np.int32)
    costs = np.tile(ramp, (len(batch), 1))
    for row in range(said.shape[1]):
        paired = costs[:, :-1] + np.int32(_SUBSTITUTION) * (said[:, row, None] != heard)
        costs += _GAP_COST
        np.minimum(costs[:, 1:], paired, out=costs[:, 1:])
        costs = np.minimum.accumulate(costs - ramp, axis=1) + ramp  # every run of insertions in one pass
        inserting = costs[:, 1:] == costs[:, :-1] + _GAP_COST
        moves[row + 1, :, 1:] = (costs[:, 1:] != paired) * (np.uint8(_DELETE) - inserting)
    path, members = [], np.arange(len(batch))
    while rows.any() or columns.any():
        path.append(move := moves[rows, members, columns])
        rows -= (move == _BOTH) | (move == _DELETE)
        columns -= (move == _BOTH) | (move == _INSERT)
    return np.array(path).T.tolist()


def align(utterances: Sequence[Sides]) -> list[list[tuple[str, str]]]:
    """Each utterance's (reference, hypothesis) pairs, with GAP for a missing side."""
    aligned = [list(zip(said, heard, strict=True)) if said == heard else [] for said, heard in utterances]
    sizes = {n: max(len(said), len(heard)) + 1 for n, (said, heard) in enumerate(utterances) if said != heard}
    waiting = sorted(sizes, key=lambda n: -sizes[n])
    while waiting:
        count = max(1, _CELLS // sizes[waiting[0]] ** 2)
        batch, waiting = waiting[:count], waiting[count:]
        for n, moves in zip(batch, _best_moves([utterances[n] for n in batch]), strict=True):
            said, heard = map(iter, utterances[n])
            aligned[n] = [
                (GAP if move == _INSERT else next(said), GAP if move == _DELETE else next(heard))
                for move in reversed(moves)
                if move != _DONE
            ]
    return aligned
