"""A TDNN-LSTM encoder in the shape of Kaldi's chain models."""

import torch
from espnet2.asr.encoder.abs_encoder import AbsEncoder
from torch import nn
from torch.nn import functional

from cogspeech.base.compute import length_mask
from cogspeech.base.errors import UserError

SUBSAMPLING = 3


class _Tdnn(nn.Module):
    """Context (-1, 0, 1) at the layer's own frame rate, ReLU and batch norm."""

    def __init__(self, input_size: int, size: int, stride: int, dropout: float) -> None:
        super().__init__()
        self.stride, self.residual = stride, input_size == size
        self.affine = nn.Linear(3 * input_size, size)
        self.norm = nn.BatchNorm1d(size)
        self.dropout = dropout

    def forward(self, frames: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        padded = functional.pad(frames * mask, (0, 0, 1, 1))
        width = frames.shape[1]
        spliced = torch.cat([padded[:, shift : shift + width : self.stride] for shift in range(3)], dim=2)
        hidden = self.affine(spliced).relu_()
        hidden = _drop_units(self.norm(hidden.flatten(0, 1)).view_as(hidden), self.dropout, self.training)
        return hidden + frames[:, :: self.stride] if self.residual else hidden


class _Lstmp(nn.Module):
    def __init__(self, size: int, cells: int, projection: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, cells, proj_size=projection, batch_first=True)
        self.output = nn.Linear(projection or cells, size)
        self.dropout = dropout

    def forward(self, frames: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # The LSTM runs forwards only, so the padding that follows an utterance cannot reach it.
        return frames + _drop_units(self.output(self.lstm(frames)[0]), self.dropout, self.training)


def _drop_units(hidden: torch.Tensor, rate: float, training: bool) -> torch.Tensor:
    """Dropout with one mask for all of an utterance's frames, as in Kaldi. It also draws far fewer numbers."""
    return hidden * functional.dropout(torch.ones_like(hidden[:, :1]), rate) if training and rate else hidden


class TdnnLstmEncoder(AbsEncoder):
    """`layers` has a letter a layer: T for TDNN, L for LSTM. Layer `subsample_at` keeps every third frame,
    so that the contexts after it are (-3, 0, 3)."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int = 1024,
        cell_size: int = 1024,
        recurrent_projection: int = 256,
        layers: str = "TTTLTTLTTL",
        subsample_at: int = 3,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        if set(layers) - set("TL") or layers[0] != "T" or layers[subsample_at - 1 : subsample_at] != "T":
            raise UserError("'layers' takes the letters T and L, with a T first and at 'subsample_at'")
        self.hidden_size, self.subsample_at = hidden_size, subsample_at
        self.layers = nn.ModuleList()
        for number, letter in enumerate(layers, 1):
            stride = SUBSAMPLING if number == subsample_at else 1
            self.layers.append(
                _Tdnn(hidden_size if number > 1 else input_size, hidden_size, stride, dropout)
                if letter == "T"
                else _Lstmp(hidden_size, cell_size, recurrent_projection, dropout)
            )

    def output_size(self) -> int:
        return self.hidden_size

    def forward(
        self, frames: torch.Tensor, lengths: torch.Tensor, prev_states: None = None
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        mask = length_mask(lengths, frames.shape[1])[:, :, None]
        for number, layer in enumerate(self.layers, 1):
            frames = layer(frames, mask.to(frames.dtype))
            if number == self.subsample_at:
                mask = mask[:, ::SUBSAMPLING]
        return frames, (lengths + SUBSAMPLING - 1) // SUBSAMPLING, None
