"""Punctuation by a fine-tuned pretrained text encoder."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer

from cogspeech.base.errors import UserError
from cogspeech.base.hub import TEXT_ENCODERS, from_pretrained
from cogspeech.base.layers import dropout
from cogspeech.base.text import UNKNOWN
from cogspeech.punctuation.punctuator import Punctuator
from cogspeech.punctuation.streams import CLASSES, Stream

_MOST_PIECES = 4  # of one word, so that a window always fits the encoder
_WIDTH_STEP = 8  # the CPU kernels are compiled anew for each shape


class _Network(nn.Module):
    """A mark lies between two words, so it is read from the pieces on both sides of the gap."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        size = encoder.config.hidden_size
        self.gap = nn.Linear(2 * size, size // 2)
        self.output = nn.Linear(size // 2, len(CLASSES))

    def forward(
        self, pieces: torch.Tensor, mask: torch.Tensor, ends: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state
        rows = torch.arange(len(pieces), device=pieces.device)[:, None]
        sides = dropout(torch.cat([hidden[rows, ends], hidden[rows, ends + 1]], dim=2), 0.1, self.training)
        states = nn.functional.gelu(self.gap(sides))
        return self.output(states), states


@dataclass
class BertPunctuator(Punctuator):
    encoder: str = ""  # a hub name or a folder; by default one for the corpus's language
    frozen_layers: int = 0

    def _create(self, streams: list[Stream], lang: str, directory: Path) -> None:
        name = self.encoder or TEXT_ENCODERS[lang]
        config = from_pretrained(AutoConfig, name)
        if self.window * _MOST_PIECES + 4 > config.max_position_embeddings:
            raise UserError(
                f"'window' may be at most {(config.max_position_embeddings - 4) // _MOST_PIECES} for {name}"
            )
        # Dropout inside the encoder takes a third of a CPU's time, and a few epochs do not overfit without it.
        config.update({key: 0.0 for key, value in config.to_dict().items() if "dropout" in key and value})
        encoder = from_pretrained(AutoModel, name, config=config, dtype=torch.float32)
        layers = next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))
        for frozen in (encoder.embeddings, *layers[: self.frozen_layers]):
            frozen.requires_grad_(False)
        self._use(encoder, from_pretrained(AutoTokenizer, name))
        config.save_pretrained(directory)
        self.tokenizer.save_pretrained(directory)

    def _restore(self, directory: Path) -> None:
        encoder = AutoModel.from_config(from_pretrained(AutoConfig, str(directory)))
        self._use(encoder, from_pretrained(AutoTokenizer, str(directory)))

    def _use(self, encoder: Any, tokenizer: Any) -> None:
        self.network, self.tokenizer = _Network(encoder), tokenizer
        self.pieces_of = cache(self._pieces_of)

    def _pieces_of(self, word: str) -> list[int]:
        # Give the encoder text as it was pretrained on it: "I", and no space before "'s".
        text = word if word.startswith("'") or word == "n't" else f" {word}"
        text = text.replace("i", "I", 1) if word.split("'")[0] == "i" else text
        pieces = [] if word == UNKNOWN else self.tokenizer.encode(text, add_special_tokens=False)
        return pieces[-_MOST_PIECES:] or [self.tokenizer.unk_token_id]

    def _read(self, windows: list[list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
        rows, ends = [], []
        for words in windows:
            spelled = [self.pieces_of(word) for word in words]
            inner = [piece for pieces in spelled for piece in pieces]
            rows.append(torch.tensor([self.tokenizer.cls_token_id, *inner, self.tokenizer.sep_token_id]))
            ends.append(torch.tensor([len(pieces) for pieces in spelled]).cumsum(0))
        pad = self.tokenizer.pad_token_id
        pieces = pad_sequence(rows, True, pad)
        pieces = nn.functional.pad(pieces, (0, -pieces.shape[1] % _WIDTH_STEP), value=pad).to(self.device)
        return self.network(pieces, pieces != pad, pad_sequence(ends, True).to(self.device))
