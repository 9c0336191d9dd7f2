"""The networks of Pan et al. 2019. A document is a list of sentences, and a sentence an array of word ids."""

import numpy as np
import torch
from torch import nn

from cogspeech.base.compute import length_mask
from cogspeech.base.layers import BiRnn, dropout

type Document = list[np.ndarray]

_WIDTHS = (6, 8, 10, 12, 15, 19, 25, 35)  # sentences are padded to the next of these, not to the longest
_ROW_STEP = 8  # the CPU kernels are compiled anew for each shape


def _padded(
    sequences: list[np.ndarray], width: int, rows: int, device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    lengths = np.ones(rows, np.int64)
    lengths[: len(sequences)] = [len(sequence) for sequence in sequences]
    ids = np.zeros((rows, width), np.int64)
    ids[: len(sequences)][np.arange(width) < lengths[: len(sequences), None]] = np.concatenate(sequences)
    return torch.from_numpy(ids).to(device), torch.from_numpy(lengths).to(device)


def _final_states(forwards: torch.Tensor, backwards: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    return forwards[torch.arange(len(lengths), device=lengths.device), lengths - 1] + backwards[:, 0]


class _Attention(nn.Module):
    """Equations 3 and 5: weights from `keys`, applied to `values`."""

    def __init__(self, key_size: int, size: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(key_size, size)
        self.query = nn.Linear(size, 1, bias=False)

    def forward(
        self, keys: torch.Tensor, values: torch.Tensor, lengths: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        energy = (self.hidden(keys).tanh() * self.query.weight).sum(dim=2)
        weights = energy.masked_fill(~length_mask(lengths, keys.shape[1]), -torch.inf).softmax(dim=1)
        return (weights.to(values.dtype)[:, :, None] * values).sum(dim=1), weights


class _TextNetwork(nn.Module):
    def __init__(self, embeddings: torch.Tensor, size: int, outputs: int, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.embedding = nn.Embedding.from_pretrained(embeddings, freeze=False)
        self.word_rnn = BiRnn(nn.LSTM, embeddings.shape[1], size)
        self.output = nn.Linear(size, outputs)

    def drop(self, values: torch.Tensor) -> torch.Tensor:
        return dropout(values, self.rate, self.training)

    def embed(self, ids: torch.Tensor) -> torch.Tensor:
        embedded, kind = self.embedding(ids), ids.device.type
        return self.drop(embedded.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else embedded)


class FlatNetwork(_TextNetwork):
    """BLSTM: the whole transcript as one sequence of words."""

    def forward(self, documents: list[Document]) -> torch.Tensor:
        sequences = [np.concatenate(document) for document in documents]
        width = -(-max(map(len, sequences)) // 32) * 32
        ids, lengths = _padded(sequences, width, len(sequences), self.output.weight.device)
        forwards, backwards = self.word_rnn(self.embed(ids), lengths)
        return self.output(self.drop(_final_states(forwards, backwards, lengths)))


class HierarchicalNetwork(_TextNetwork):
    """BHANN or, with no `attention_size`, HBRNN, which takes each level's final states instead."""

    def __init__(
        self, embeddings: torch.Tensor, size: int, outputs: int, rate: float, dense_size: int, attention_size: int
    ) -> None:
        super().__init__(embeddings, size, outputs, rate)
        self.attends = attention_size > 0
        self.dense = nn.Linear(size, dense_size)
        self.sentence_rnn = BiRnn(nn.GRU, size if self.attends else dense_size, size)
        if self.attends:
            self.word_attention = _Attention(dense_size, attention_size)
            self.sentence_attention = _Attention(size, attention_size)

    def _read_group(self, embedded: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        forwards, backwards = self.word_rnn(embedded, lengths)
        if not self.attends:
            return self.dense(self.drop(_final_states(forwards, backwards, lengths))).relu(), None
        states = self.drop(forwards + backwards)
        return self.word_attention(self.drop(self.dense(states).relu()), states, lengths)

    def _read_sentences(
        self, sentences: list[np.ndarray]
    ) -> tuple[torch.Tensor, np.ndarray, list[torch.Tensor | None]]:
        """Sentence vectors in groups of like length, each sentence's row among them, and each group's word weights."""
        sizes = np.array([len(sentence) for sentence in sentences])
        group_of, rows = np.searchsorted(_WIDTHS, sizes), np.zeros(len(sentences), np.int64)
        padded, first = [], 0
        for group in np.unique(group_of):
            members = np.flatnonzero(group_of == group)
            rows[members] = first + np.arange(len(members))
            count = -(-len(members) // _ROW_STEP) * _ROW_STEP if group < len(_WIDTHS) else len(members)
            width = _WIDTHS[group] if group < len(_WIDTHS) else sizes.max()
            padded.append(_padded([sentences[member] for member in members], width, count, self.output.weight.device))
            first += count
        embedded = self.embed(torch.cat([ids.flatten() for ids, _ in padded])).split([ids.numel() for ids, _ in padded])
        groups = [
            self._read_group(words.unflatten(0, ids.shape), lengths)
            for words, (ids, lengths) in zip(embedded, padded, strict=True)
        ]
        return torch.cat([vectors for vectors, _ in groups]), rows, [weights for _, weights in groups]

    def _read(self, documents: list[Document]) -> tuple[torch.Tensor, torch.Tensor | None, np.ndarray, list]:
        vectors, rows, word_weights = self._read_sentences(
            [sentence for document in documents for sentence in document]
        )
        counts = [len(document) for document in documents]
        places, lengths = _padded(np.split(rows, np.cumsum(counts)[:-1]), max(counts), len(counts), vectors.device)
        forwards, backwards = self.sentence_rnn(nn.functional.embedding(places, self.drop(vectors)), lengths)
        if not self.attends:
            return _final_states(forwards, backwards, lengths), None, rows, word_weights
        states = self.drop(forwards + backwards)
        pooled, sentence_weights = self.sentence_attention(states, states, lengths)
        return pooled, sentence_weights, rows, word_weights

    def forward(self, documents: list[Document]) -> torch.Tensor:
        return self.output(self.drop(self._read(documents)[0]))

    def attention(self, document: Document) -> tuple[list[float], list[list[float]]]:
        """The weight of each sentence, and of each word within its sentence."""
        _, sentence_weights, rows, groups = self._read([document])
        assert sentence_weights is not None
        by_row = [row for weights in groups for row in weights.tolist()]
        return sentence_weights[0].tolist(), [by_row[row][: len(ids)] for row, ids in zip(rows, document, strict=True)]
