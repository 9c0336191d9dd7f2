"""The model of punctuator2 (Tilk and Alumäe 2016): a BiGRU, then a forward GRU with attention and late fusion."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from cogspeech.base.compute import length_mask
from cogspeech.base.files import read_text, write_lines
from cogspeech.base.layers import BiRnn, dropout, run_rnns
from cogspeech.base.privacy import shared_terms
from cogspeech.base.text import UNKNOWN
from cogspeech.punctuation.punctuator import Punctuator
from cogspeech.punctuation.streams import CLASSES, Stream


class _Network(nn.Module):
    def __init__(self, vocabulary: int, size: int, attention_size: int, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.embedding = nn.Embedding(vocabulary, size)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.context = BiRnn(nn.GRU, size, size)
        self.reader = nn.GRU(2 * size, size, batch_first=True)
        self.keys = nn.Linear(2 * size, attention_size)
        self.query = nn.Linear(size, attention_size, bias=False)
        self.energy = nn.Linear(attention_size, 1, bias=False)
        self.attended = nn.Linear(2 * size, size, bias=False)
        self.gate = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, len(CLASSES))

    def forward(self, words: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        embedded = dropout(self.embedding(words), self.rate, self.training)
        context = dropout(torch.cat(self.context(embedded, lengths), dim=2), self.rate, self.training)
        (states,) = run_rnns([self.reader], [context])
        previous = nn.functional.pad(states, (0, 0, 1, -1))
        energy = self.energy((self.keys(context)[:, None] + self.query(previous)[:, :, None]).tanh_()).squeeze(3)
        weights = energy.masked_fill(~length_mask(lengths, words.shape[1])[:, None], -torch.inf).softmax(dim=2)
        attended = weights @ self.attended(context)
        fused = states + attended * self.gate(torch.cat([attended, states], dim=2)).sigmoid()
        return self.output(dropout(fused, self.rate, self.training)), fused


@dataclass
class BiRnnPunctuator(Punctuator):
    hidden_size: int = 256
    attention_size: int = 64
    dropout: float = 0.3
    min_count: int = 2

    def _create(self, streams: list[Stream], lang: str, directory: Path) -> None:
        counts = Counter(word for stream in streams for word in stream.words)
        shareable = shared_terms((s.speaker for s in streams), (s.words for s in streams), self.min_people)
        shareable.update(word for stream in streams if not stream.speaker for word in stream.words)
        known = sorted(word for word in shareable - {UNKNOWN} if counts[word] >= self.min_count)
        write_lines(directory / "words.txt", [UNKNOWN, *known])
        self._restore(directory)

    def _restore(self, directory: Path) -> None:
        self.ids = {word: number for number, word in enumerate(read_text(directory / "words.txt").split())}
        self.network = _Network(len(self.ids), self.hidden_size, self.attention_size, self.dropout)

    def _read(self, windows: list[list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
        ids = pad_sequence([torch.tensor([self.ids.get(word, 0) for word in words]) for words in windows], True)
        return self.network(ids.to(self.device), torch.tensor([len(words) for words in windows], device=self.device))
