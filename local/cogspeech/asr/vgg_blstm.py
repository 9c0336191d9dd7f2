"""The LAS listener of Lin et al.: VGG, then BiLSTM layers with a projection and tanh after each.

ESPnet's own `vgg_rnn` lets padding into the convolutions and keeps dropout on when it decodes.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from espnet2.asr.encoder.abs_encoder import AbsEncoder
from torch import nn
from torch.nn import functional

from cogspeech.base.compute import length_mask
from cogspeech.base.errors import UserError
from cogspeech.base.layers import BiRnn, dropout


class _Vgg(nn.Module):
    def __init__(self, in_channel: int, channels: Sequence[int], convs_per_block: int) -> None:
        super().__init__()
        self.in_channel, self.convs_per_block = in_channel, convs_per_block
        sizes = [in_channel, *(size for size in channels for _ in range(convs_per_block))]
        self.convs = nn.ModuleList(nn.Conv2d(a, b, 3, padding=1) for a, b in pairwise(sizes))
        for conv in self.convs:
            nn.init.kaiming_normal_(conv.get_parameter("weight"))

    def forward(self, frames: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        planes = frames.unflatten(2, (self.in_channel, -1)).transpose(1, 2)
        planes = _masked(planes, lengths).contiguous(memory_format=torch.channels_last)
        for number, conv in enumerate(self.convs, 1):
            planes = _masked(conv(planes), lengths).relu_()
            if number % self.convs_per_block == 0:
                planes, lengths = functional.max_pool2d(planes, 2, ceil_mode=True), (lengths + 1) // 2
        return planes.permute(0, 2, 3, 1).flatten(2), lengths


def _masked(planes: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    if bool((lengths == planes.shape[2]).all()):
        return planes
    return planes * length_mask(lengths, planes.shape[2])[:, None, :, None].to(planes.dtype)


class _Blstm(nn.Module):
    def __init__(self, input_size: int, hidden_size: int, output_size: int, dropout: float, residual: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(input_size) if residual else nn.Identity()
        self.residual = residual and input_size == output_size
        self.lstm = BiRnn(nn.LSTM, input_size, hidden_size)
        self.projection = nn.Linear(2 * hidden_size, output_size)
        self.dropout_rate = dropout

    def forward(self, frames: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.projection(torch.cat(self.lstm(self.norm(frames), lengths), dim=2)).tanh()
        hidden = dropout(hidden, self.dropout_rate, self.training)
        return hidden + frames if self.residual else hidden, lengths


class VggBlstmEncoder(AbsEncoder):
    """`residual` adds layer norm and skip connections. The paper has neither; a small model learns sooner with them."""

    def __init__(
        self,
        input_size: int,
        in_channel: int = 3,
        channels: Sequence[int] = (64, 128),
        convs_per_block: int = 2,
        num_layers: int = 4,
        hidden_size: int = 1024,
        output_size: int = 2048,
        dropout: float = 0.0,
        residual: bool = False,
    ) -> None:
        super().__init__()
        if input_size % in_channel:
            raise UserError(f"{input_size} features do not split into {in_channel} channels; set 'in_channel'")
        self._output_size = output_size
        vgg_size = channels[-1] * -(-input_size // in_channel // 2 ** len(channels))
        sizes = [vgg_size] + [output_size] * (num_layers - 1)
        self.layers = nn.ModuleList([_Vgg(in_channel, channels, convs_per_block)])
        self.layers.extend(_Blstm(size, hidden_size, output_size, dropout, residual) for size in sizes)

    def output_size(self) -> int:
        return self._output_size

    def forward(
        self, frames: torch.Tensor, lengths: torch.Tensor, prev_states: None = None
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        for layer in self.layers:
            frames, lengths = layer(frames, lengths)
        return frames, lengths, None
