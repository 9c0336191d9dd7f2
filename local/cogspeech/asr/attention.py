"""Faster forms of ESPnet's location-aware attention and RNN scoring. Weights and results are ESPnet's."""

from typing import Any

import torch
from espnet2.asr.decoder.rnn_decoder import RNNDecoder
from espnet2.legacy.nets.pytorch_backend.rnn.attentions import AttLoc
from espnet2.legacy.nets.scorer_interface import BatchScorerInterface
from torch.nn import functional

from cogspeech.base.compute import length_mask


class FastAttLoc(AttLoc):
    """Matrix products in place of a convolution call and a broadcast sum at every output step."""

    pre_compute_enc_h: torch.Tensor | None

    def forward(
        self, encoded: torch.Tensor, lengths: list[int], query: torch.Tensor, previous: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        batch, width, _ = encoded.shape
        if self.pre_compute_enc_h is None:
            self.pre_compute_enc_h = self.mlp_enc(encoded)
            self.enc_h = encoded.to(self.pre_compute_enc_h.dtype)
            self.mask = ~length_mask(torch.tensor(lengths, device=encoded.device), width)
            self.filters = self.loc_conv.weight.flatten(1)
        if previous is None:
            previous = (~self.mask / (~self.mask).sum(dim=1, keepdim=True)).expand(len(query), -1)
        reach = self.filters.shape[1] // 2
        windows = functional.pad(previous.to(self.enc_h.dtype), (reach, reach)).unfold(1, 2 * reach + 1, 1)
        location = self.mlp_att(functional.linear(windows, self.filters))
        energy = self.gvec((location + self.pre_compute_enc_h).add_(self.mlp_dec(query)[:, None]).tanh_())
        weights = (2 * energy.squeeze(2).float()).masked_fill(self.mask, -torch.inf).softmax(dim=1)
        # In beam search, one utterance serves many hypotheses.
        return (weights.view(batch, -1, width) @ self.enc_h).flatten(0, 1), weights


def has_location_attention(decoder: object) -> bool:
    return isinstance(decoder, RNNDecoder) and type(decoder.att_list[0]) in (AttLoc, FastAttLoc)


class RnnBatchScorer(BatchScorerInterface):
    """Scores all of a beam's hypotheses in one step. ESPnet's RNN decoder takes them one at a time."""

    def __init__(self, decoder: RNNDecoder) -> None:
        self.decoder = decoder

    def batch_init_state(self, encoded: torch.Tensor) -> None:
        self.decoder.att_list[0].reset()

    def batch_score(self, prefixes: torch.Tensor, states: list[Any], encoded: torch.Tensor) -> tuple[torch.Tensor, Any]:
        decoder, layers = self.decoder, self.decoder.dlayers
        if states[0] is None:
            recurrent, weights = encoded.new_zeros(2 * layers, len(prefixes), decoder.dunits), None
        else:
            packed = torch.stack(states)
            recurrent = packed[:, : 2 * layers * decoder.dunits].unflatten(1, (2 * layers, -1)).transpose(0, 1)
            weights = packed[:, 2 * layers * decoder.dunits :]
        hidden, cells = list(recurrent[:layers]), list(recurrent[layers:])
        context, weights = decoder.att_list[0](encoded[:1], [encoded.shape[1]], hidden[0], weights)
        step_input = torch.cat((decoder.embed(prefixes[:, -1]), context), dim=1)
        hidden, cells = decoder.rnn_forward(step_input, hidden, cells, hidden, cells)
        output = torch.cat((hidden[-1], context), dim=1) if decoder.context_residual else hidden[-1]
        return decoder.output(output).log_softmax(dim=1), torch.cat([*hidden, *cells, weights], dim=1).unbind()
