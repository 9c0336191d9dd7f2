"""ESPnet's joint CTC/attention beam search, for every hypothesis of many utterances at once."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn import functional

from cogspeech.asr.attention import attend
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.base.compute import length_mask

_PRE_BEAM_RATIO = 1.5  # CTC judges only the decoder's best candidates
_HOPELESS = -10.0  # ESPnet's end detection: three lengths in a row that end this far below the best
_NEVER = -torch.inf


def _pick(values: torch.Tensor, columns: torch.Tensor) -> torch.Tensor:
    """For each utterance, its rows of `values` that `columns` names."""
    return values[torch.arange(len(values), device=values.device)[:, None], columns]


class _CtcPrefixes:
    """Prefix scores (Watanabe et al. 2017). Both recursions over time are linear, so cumulative sums solve them."""

    def __init__(self, log_probabilities: torch.Tensor, lengths: torch.Tensor, beam: int) -> None:
        real = length_mask(lengths, log_probabilities.shape[1])[:, :, None]
        self.by_unit = (log_probabilities.double() * real).transpose(1, 2).contiguous()
        self.chances, self.last_step = log_probabilities.double().exp() * real, lengths - 1
        self.after_blank = self.by_unit[:, :1].cumsum(dim=2).expand(-1, beam, -1)
        self.either, self.score = self.after_blank, self.after_blank.new_zeros(len(lengths), beam)
        self.before_start = 0.0  # only the empty prefix is complete before the first frame

    def _earlier(self, values: torch.Tensor) -> torch.Tensor:
        return functional.pad(values, (1, -1), value=self.before_start)

    def gains(self, last_units: torch.Tensor) -> torch.Tensor:
        """What each unit would add to each hypothesis's score. The last unit is the end of the sentence."""
        ready = self._earlier(self.either)
        top = ready.amax(dim=2, keepdim=True).clamp(min=-1e30)
        self.extended = ((ready - top).exp() @ self.chances).log() + top
        repeated = (self._earlier(self.after_blank) - top).exp() * _pick(self.chances.transpose(1, 2), last_units)
        self.extended.scatter_(2, last_units[:, :, None], repeated.sum(dim=2, keepdim=True).log() + top)
        self.extended[:, :, -1] = _pick(self.either.transpose(1, 2), self.last_step[:, None])[:, 0]
        self.extended[:, :, 0] = _NEVER
        return (self.extended - self.score[:, :, None]).nan_to_num(_NEVER, _NEVER, _NEVER).float()

    def advance(self, parents: torch.Tensor, units: torch.Tensor, repeats: torch.Tensor) -> None:
        ready = self._earlier(
            torch.where(repeats[:, :, None], _pick(self.after_blank, parents), _pick(self.either, parents))
        )
        self.score = _pick(self.extended.flatten(1), parents * self.extended.shape[2] + units)
        self.before_start = _NEVER

        def run(entering: torch.Tensor, staying: torch.Tensor) -> torch.Tensor:
            total = staying.cumsum(dim=2)
            return total + (entering + staying - total).logcumsumexp(dim=2)

        after_unit = run(ready, _pick(self.by_unit, units))
        self.after_blank = run(self._earlier(after_unit), self.by_unit[:, :1])
        self.either = torch.logaddexp(after_unit, self.after_blank)

    def keep(self, utterances: torch.Tensor) -> None:
        for name in ("by_unit", "chances", "last_step", "after_blank", "either", "score"):
            setattr(self, name, getattr(self, name)[utterances])


class _DecoderSteps:
    def __init__(self, decoder: Any, encoded: torch.Tensor, lengths: torch.Tensor, beam: int) -> None:
        self.decoder, self.beam = decoder, beam
        self.memory = [encoded, decoder.att_list[0].mlp_enc(encoded), ~length_mask(lengths, encoded.shape[1])]
        self.states = [encoded.new_zeros(len(encoded) * beam, decoder.dunits) for _ in range(2 * decoder.dlayers)]
        self.weights: torch.Tensor | None = None

    def log_probabilities(self, last_units: torch.Tensor) -> torch.Tensor:
        decoder, (encoded, keys, padding) = self.decoder, self.memory
        hidden, cells = self.states[: decoder.dlayers], self.states[decoder.dlayers :]
        context, self.weights = attend(decoder.att_list[0], encoded, keys, padding, hidden[0], self.weights)
        step_input = torch.cat((decoder.embed(last_units.flatten()), context), dim=1)
        hidden, cells = decoder.rnn_forward(step_input, hidden, cells, hidden, cells)
        self.states = [*hidden, *cells]
        output = torch.cat((hidden[-1], context), dim=1) if decoder.context_residual else hidden[-1]
        return decoder.output(output).log_softmax(dim=1).unflatten(0, last_units.shape)

    def advance(self, parents: torch.Tensor, utterances: torch.Tensor) -> None:
        assert self.weights is not None
        rows = (parents[utterances] + self.beam * utterances[:, None]).flatten()
        self.states, self.weights = [state[rows] for state in self.states], self.weights[rows]
        if len(utterances) < len(parents):
            self.memory = [values[utterances] for values in self.memory]


@dataclass
class _Outcome:
    """One utterance's finished hypotheses."""

    longest: int
    shortest: int
    units: list[int] = field(default_factory=list)
    score: float = _NEVER
    best_at: dict[int, float] = field(default_factory=dict)

    def offer(self, step: int, units: torch.Tensor, score: float) -> None:
        if step >= self.shortest:
            self.best_at.setdefault(step, score)
            if score > self.score:
                self.score, self.units = score, units.tolist()

    def is_settled(self, step: int, best_running: float, conf: DecodeConf) -> bool:
        # A score can rise only by the length bonus, so nothing that trails by more than that can still win.
        if step + 1 == self.longest or best_running + max(conf.penalty, 0) * (self.longest - step) <= self.score:
            return True
        recent = (self.best_at.get(step - back, self.score) - self.score for back in (2, 3, 4))
        return conf.maxlenratio == 0 and all(behind < _HOPELESS for behind in recent)


def _limits(steps: int, conf: DecodeConf) -> _Outcome:
    def length(ratio: float) -> int:
        return -int(ratio) if ratio < 0 else int(ratio * steps)

    longest = max(1, length(conf.maxlenratio or 1))
    return _Outcome(longest, min(length(conf.minlenratio), longest - 1))


def beam_search(
    decoder: Any, encoded: torch.Tensor, lengths: torch.Tensor, ctc: torch.Tensor | None, conf: DecodeConf
) -> list[list[int]]:
    """Each utterance's best units. `ctc` holds CTC's log probabilities, where they are to count."""
    vocabulary, device = decoder.output.out_features, encoded.device
    beam, end = min(conf.beam_size, vocabulary), vocabulary - 1
    steps = _DecoderSteps(decoder, encoded, lengths, beam)
    prefixes = None if ctc is None else _CtcPrefixes(ctc, lengths, beam)
    outcomes = [_limits(length, conf) for length in lengths.tolist()]
    active = list(outcomes)
    scores = torch.full((len(encoded), beam), _NEVER, device=device)
    scores[:, 0] = 0
    paths = torch.full((len(encoded), beam, 1), end, device=device)
    for step in range(max(outcome.longest for outcome in outcomes)):
        gains = steps.log_probabilities(paths[:, :, -1])
        if prefixes:
            candidates = gains.topk(min(vocabulary, int(_PRE_BEAM_RATIO * beam)), dim=2).indices
            joint = (1 - conf.ctc_weight) * gains + conf.ctc_weight * prefixes.gains(paths[:, :, -1])
            gains = torch.full_like(gains, _NEVER).scatter_(2, candidates, joint.gather(2, candidates))
        scores, chosen = (scores[:, :, None] + gains + conf.penalty).flatten(1).topk(beam, dim=1)
        parents, units = chosen // vocabulary, chosen % vocabulary
        paths = torch.cat([_pick(paths, parents), units[:, :, None]], dim=2)
        at_limit = torch.tensor([step + 1 == outcome.longest for outcome in active], device=device)
        ended = ((units == end) | at_limit[:, None]) & (scores > _NEVER)
        for (number, rank), score in zip(ended.nonzero().tolist(), scores[ended].tolist(), strict=True):
            active[number].offer(step, paths[number, rank], score)
        scores = scores.masked_fill(ended, _NEVER)
        leaders = scores.amax(dim=1).tolist()
        if not (going := [n for n, outcome in enumerate(active) if not outcome.is_settled(step, leaders[n], conf)]):
            break
        kept = torch.tensor(going, device=device)
        steps.advance(parents, kept)
        if prefixes:
            prefixes.advance(parents, units, units == paths[:, :, -2])
        if len(going) < len(active):
            active, scores, paths = [active[n] for n in going], scores[kept], paths[kept]
            if prefixes:
                prefixes.keep(kept)
    return [[unit for unit in outcome.units if unit not in (0, end)] for outcome in outcomes]
