"""The peer for `cls_bhann`: the paper's network as one would first write it, padded to 30 sentences of 30 words.

Usage: plain_bhann.py DATA GLOVE FOLDS. It runs that many of the recipe's folds, and prints pooled macro F and AUC.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import f1_score, roc_auc_score
from torch import nn

from cogspeech.base.study import Study
from cogspeech.classify import glove
from cogspeech.classify.datasets import Source, load_dataset
from cogspeech.classify.words import sentences
from cogspeech.evaluate.folds import Task


class Plain(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.embedding, self.drop = nn.Embedding(vocabulary, 100, padding_idx=0), nn.Dropout(0.3)
        self.lstm = nn.LSTM(100, 100, batch_first=True, bidirectional=True)
        self.gru = nn.GRU(100, 100, batch_first=True, bidirectional=True)
        self.dense, self.output = nn.Linear(100, 50), nn.Linear(100, 1)
        self.word_score, self.sentence_score = (
            nn.Sequential(nn.Linear(size, 30), nn.Tanh(), nn.Linear(30, 1, bias=False)) for size in (50, 100)
        )

    def forward(self, ids):
        states = self.drop(sum(self.lstm(self.drop(self.embedding(ids.flatten(0, 1))))[0].chunk(2, dim=2)))
        weights = self.word_score(self.drop(self.dense(states).relu())).softmax(dim=1)
        vectors = self.drop((weights * states).sum(dim=1)).view(len(ids), 30, 100)
        states = self.drop(sum(self.gru(vectors)[0].chunk(2, dim=2)))
        return self.output(self.drop((self.sentence_score(states).softmax(dim=1) * states).sum(dim=1)))[:, 0]


def run_fold(documents, targets, train, dev, test, vectors):
    torch.manual_seed(0)
    counts = Counter(word for index in train for sentence in documents[index] for word in sentence)
    words = {word: number for number, word in enumerate((word for word, n in counts.items() if n > 1), 2)}
    ids = np.zeros((len(documents), 30, 30), np.int64)
    for index, document in enumerate(documents):
        for row, sentence in enumerate(document[:30]):
            ids[index, row, : len(sentence[:30])] = [words.get(word, 1) for word in sentence[:30]]
    ids, model = torch.from_numpy(ids), Plain(len(words) + 2)
    for word, vector in glove.vectors(vectors, list(words), 100).items():
        model.embedding.weight.data[words[word]] = torch.from_numpy(vector)
    optimiser, best = torch.optim.Adam(model.parameters(), 0.001), (-1, None)
    for _ in range(20):
        model.train()
        for batch in torch.tensor(train)[torch.randperm(len(train))].split(20):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(model(ids[batch]), targets[batch].float()).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            if (score := f1_score(targets[dev], model(ids[dev]) > 0, average="macro")) > best[0]:
                best = score, model(ids[test]).sigmoid()
    return best[1]


def main(data, vectors, folds):
    torch.set_flush_denormal(True)
    study = Study(Path(data))
    task = Task.of(study, "label", load_dataset(study, "label", Source()), [])
    documents, targets = (
        [sentences(sample.tokens, False) for sample in task.dataset.samples],
        torch.tensor(task.targets),
    )
    scores = torch.full([len(targets)], torch.nan)
    for fold in task.test_folds[: int(folds)]:
        train, dev, test = task.split(fold)
        scores[test] = run_fold(documents, targets, train, dev, test, vectors)
    targets, scores = targets[~scores.isnan()], scores[~scores.isnan()]
    print(f"%F1 {100 * f1_score(targets, scores > 0.5, average='macro'):.2f} AUC {roc_auc_score(targets, scores):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
