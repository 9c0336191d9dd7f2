"""Which folds are tested, and what a model for each is trained and tuned on."""

import random
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cogspeech.base.errors import UserError
from cogspeech.base.study import DEV, TEST, Study, fold_order, hold_out
from cogspeech.classify.datasets import LABEL, Dataset
from cogspeech.evaluate.roc import has_pairs


@dataclass
class Task:
    """One target over one input, with the samples of added corpora last."""

    target: str
    dataset: Dataset
    folds: list[str]  # of each sample; '' for added ones
    cross_corpus: bool = False  # the added corpora are all the training data, and the whole study is tested
    _fewest: dict[bool, dict[str, int]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls, study: Study, target: str, own: Dataset, added: list[Dataset], test_parts: Mapping[str, str] | None = None
    ) -> "Task":
        """`test_parts` makes it a cross-corpus task: for each of the study's folds, the part that it is tested in."""
        tested = {sample.speaker for sample in own.samples} if test_parts else set()
        folds = [study.fold_of(sample.speaker) for sample in own.samples]
        merged = Dataset(list(own.samples), list(own.truth), dict(own.left_out))
        for dataset in added:
            merged.left_out |= {f"{name} (added)": reason for name, reason in dataset.left_out.items()}
            for sample, truth in zip(dataset.samples, dataset.truth, strict=True):
                if target == LABEL and truth not in own.truth:
                    merged.left_out[f"{sample.recording} (added)"] = f"the main corpus has no class '{truth}'"
                elif sample.speaker in tested:
                    merged.left_out[f"{sample.recording} (added)"] = "the main corpus has a speaker of this name"
                else:
                    merged.samples.append(sample)
                    merged.truth.append(truth)
        if len(set(own.truth)) < 2 or len(set(folds)) < 2:
            raise UserError(f"{study.root / 'recordings.tsv'}: '{target}' needs two values, in two or more folds")
        others = [sample.speaker for sample in merged.samples[len(folds) :]]
        if not test_parts:
            return cls(target, merged, folds + [""] * len(others))
        if len(set(others)) < 2:
            raise UserError(
                f"--extra_train has too few other people with '{target}' and this input; are their ids the study's?"
            )
        return cls(target, merged, [test_parts[fold] for fold in folds] + [""] * len(others), cross_corpus=True)

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.dataset.truth)) if self.target == LABEL else []

    @property
    def targets(self) -> np.ndarray:
        classes = self.classes
        return np.array([classes.index(truth) if classes else float(truth) for truth in self.dataset.truth])

    @property
    def test_folds(self) -> list[str]:
        """Every fold in turn, unless the corpus has a fixed test set."""
        return [TEST] if TEST in self.folds else fold_order(filter(None, self.folds))

    def _people(self, fold: str) -> set[str]:
        return {sample.speaker for sample, own in zip(self.dataset.samples, self.folds, strict=True) if own == fold}

    def _dev_people(self, fold: str) -> set[str]:
        """The next fold is the dev fold: with ten folds, the paper's 8/1/1."""
        order = fold_order(filter(None, self.folds))
        if self.cross_corpus:
            return hold_out(self._people(""), 0.2)
        if DEV in order and fold != DEV:
            return self._people(DEV)
        if len(order) > 2:
            return self._people(order[(order.index(fold) + 1) % len(order)])
        return hold_out(set().union(*map(self._people, order)) - self._people(fold), 0.2)

    def split(self, fold: str) -> tuple[list[int], list[int], list[int]]:
        """The indices of the training, dev and test samples."""
        test_people, dev_people = self._people(fold), self._dev_people(fold)
        assert dev_people.isdisjoint(test_people)
        train, dev, test = [], [], []
        # By person, so that an added corpus's recordings of a test or dev person stay out of training too.
        for index, (sample, own_fold) in enumerate(zip(self.dataset.samples, self.folds, strict=True)):
            if sample.speaker in test_people:
                if own_fold:
                    test.append(index)
            elif sample.speaker in dev_people:
                if own_fold or self.cross_corpus:
                    dev.append(index)
            elif not (own_fold and self.cross_corpus):
                train.append(index)
        if not dev or len({self.dataset.truth[index] for index in train + dev}) < 2:
            raise UserError(
                f"fold {fold}: the other folds hold too few people to learn '{self.target}' from; add people"
            )
        return train, dev, test

    def _learned(self, fold: str, with_dev: bool) -> dict[str, list[int]]:
        """The samples that a fold's model learns from, by class."""
        train, dev, _ = self.split(fold)
        by_class = defaultdict(list)
        for index in train + dev if with_dev else train:
            by_class[self.dataset.truth[index]].append(index)
        return by_class

    @cached_property
    def is_pooled(self) -> bool:
        """Whether no fold holds two classes, as with one person a fold. AUC must then compare across folds."""
        return self.target == LABEL and not has_pairs(self.folds, self.dataset.truth)

    def surplus(self, fold: str, with_dev: bool) -> set[int]:
        """The samples that sit out where folds are pooled, so that every model learns from the same class counts.

        Otherwise a patient is always scored by a model that saw fewer patients than a control's did.
        `with_dev` is for a model that learns from the dev fold too.
        """
        if not self.is_pooled:
            return set()
        if with_dev not in self._fewest:
            by_fold = [self._learned(name, with_dev) for name in self.test_folds]
            self._fewest[with_dev] = {c: min(len(f[c]) for f in by_fold if c in f) for c in set().union(*by_fold)}
        rng, chosen = random.Random(fold), set()
        for label, indices in sorted(self._learned(fold, with_dev).items()):
            chosen.update(rng.sample(indices, len(indices) - self._fewest[with_dev][label]))
        return chosen
