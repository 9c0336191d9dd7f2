"""ESPnet's location-aware attention, for many hypotheses of each utterance. Weights and results are ESPnet's."""

from typing import Any

import torch
from espnet2.asr.decoder.rnn_decoder import RNNDecoder
from espnet2.legacy.nets.pytorch_backend.rnn.attentions import AttLoc
from torch.nn import functional

SHARPNESS = 2  # ESPnet doubles the energies before the softmax


def attend(
    attention: Any,
    encoded: torch.Tensor,
    keys: torch.Tensor,
    padding: torch.Tensor,
    query: torch.Tensor,
    previous: torch.Tensor | None,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Contexts and weights. `query` and `previous` have a row for each of an utterance's hypotheses."""
    batch, width, size = keys.shape
    if previous is None:
        previous = (~padding / (~padding).sum(dim=1, keepdim=True)).repeat_interleave(len(query) // batch, dim=0)
    filters = attention.loc_conv.weight.flatten(1)
    reach = filters.shape[1] // 2
    windows = functional.pad(previous.to(keys.dtype), (reach, reach)).unfold(1, 2 * reach + 1, 1)
    location = attention.mlp_att(functional.linear(windows, filters)).view(batch, -1, width, size)
    # tanh(x) is 2 sigmoid(2x) - 1, which a CPU computes several times faster; softmax ignores the constant.
    hidden = location.add_(keys[:, None]).add_(attention.mlp_dec(query).view(batch, -1, 1, size)).mul_(2).sigmoid_()
    weights = (
        (2 * SHARPNESS * attention.gvec(hidden).squeeze(3).float())
        .masked_fill(padding[:, None], -torch.inf)
        .softmax(dim=2)
    )
    return (weights @ encoded).flatten(0, 1), weights.flatten(0, 1)


def has_location_attention(decoder: object) -> bool:
    return isinstance(decoder, RNNDecoder) and type(decoder.att_list[0]) is AttLoc
