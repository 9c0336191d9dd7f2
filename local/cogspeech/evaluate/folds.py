"""Which folds are tested, and what a model for each is trained and tuned on."""

from dataclasses import dataclass

import numpy as np

from cogspeech.base.errors import UserError
from cogspeech.base.study import DEV, TEST, Study, fold_order, hold_out
from cogspeech.classify.datasets import LABEL, Dataset


@dataclass
class Task:
    """One target over one input, with the samples of added corpora last."""

    target: str
    dataset: Dataset
    folds: list[str]  # of each sample; '' for added ones

    @classmethod
    def of(cls, study: Study, target: str, own: Dataset, added: list[Dataset], cross_corpus: bool = False) -> "Task":
        """With `cross_corpus`, the added corpora are all the training data, and the whole study is the test set."""
        tested = {sample.speaker for sample in own.samples} if cross_corpus else set()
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
        if not cross_corpus:
            return cls(target, merged, folds + [""] * len(others))
        if not (dev := hold_out(others, 0.2)):
            raise UserError(
                f"--extra_train has too few other people with '{target}' and this input; are their ids the study's?"
            )
        return cls(target, merged, [TEST] * len(folds) + [DEV * (speaker in dev) for speaker in others])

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

    def split(self, fold: str) -> tuple[list[int], list[int], list[int]]:
        """Training, dev and test samples. The next fold is the dev fold: with ten folds, the paper's 8/1/1."""
        speakers = [sample.speaker for sample in self.dataset.samples]
        order = fold_order(filter(None, self.folds))
        people = {name: {s for s, own in zip(speakers, self.folds, strict=True) if own == name} for name in order}
        test = people[fold]
        if len(order) > 2 or DEV in order:
            dev = people[DEV if DEV in order and fold != DEV else order[(order.index(fold) + 1) % len(order)]]
        else:
            dev = hold_out(set().union(*people.values()) - test, 0.2)
        # By person, so that an added corpus's recordings of a test or dev person stay out of training too.
        train = [index for index, speaker in enumerate(speakers) if speaker not in test and speaker not in dev]
        dev_samples, test_samples = (
            [i for i, s in enumerate(speakers) if s in part and self.folds[i]] for part in (dev, test)
        )
        assert dev.isdisjoint(test)
        if not dev_samples or len({self.dataset.truth[index] for index in train + dev_samples}) < 2:
            raise UserError(
                f"fold {fold}: the other folds hold too few people to learn '{self.target}' from; add people"
            )
        return train, dev_samples, test_samples
