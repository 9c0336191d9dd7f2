"""One directory of stage 7, read back from its stamp: a conf, an input and a target."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cogspeech.base.labels import control_class
from cogspeech.base.stamps import build_stamp
from cogspeech.base.study import TEST, Study
from cogspeech.classify import build_estimator
from cogspeech.classify.datasets import Source, load_dataset
from cogspeech.classify.store import Store
from cogspeech.evaluate.folds import Task

if TYPE_CHECKING:
    from cogspeech.classify.estimator import Estimator, FitContext


class Experiment:
    def __init__(self, directory: Path, ngpu: int = 0) -> None:
        self.directory, self.ngpu, self.stamp = directory, ngpu, build_stamp(directory)
        self.options = self.stamp.options
        self.study = Study(self.paths("data")[0])
        self.source = Source(
            self.options["input"], self.path("ctm"), self.path("punctuated"), Store(self.path("store"), ngpu)
        )

    def paths(self, name: str) -> list[Path]:
        return [(self.directory / path).resolve() for path in self.stamp.paths.get(name, [])]

    def path(self, name: str) -> Path | None:
        return next(iter(self.paths(name)), None)

    def estimator(self) -> "Estimator":
        return build_estimator(self.stamp.conf, self.stamp.conf_file)

    @cached_property
    def task(self) -> Task:
        target = self.options["target"]
        added = [load_dataset(Study(root), target, self.source.for_added_corpus()) for root in self.paths("added")]
        own = load_dataset(self.study, target, self.source)
        parts = self._test_parts() if self.options["cross_corpus"] == "true" else None
        return Task.of(self.study, target, own, added, parts)

    def _encoder_groups(self) -> dict[str, list[str]]:
        """The folds that each transferred encoder never heard, by its name. Empty for a model with no such encoder."""
        recognisers = self.path("encoders")
        return self.study.groups(int(build_stamp(recognisers).options["folds"])) if recognisers else {}

    def _test_parts(self) -> dict[str, str]:
        """Across corpora the study is one test set, or one for each encoder that heard a part of it."""
        if len(groups := self._encoder_groups()) > 1:
            return {fold: name for name, folds in groups.items() for fold in folds}
        return dict.fromkeys(self.study.folds.values(), TEST)

    def context(self, fold: str | None) -> "FitContext":
        """For the model that is tested on one fold or, with None, fitted on everybody."""
        from cogspeech.classify.estimator import FitContext

        classes = self.task.classes
        control = control_class(classes)
        context = FitContext(len(classes), control=classes.index(control) if control else None, ngpu=self.ngpu)
        if (recognisers := self.path("encoders")) and (features := self.path("features")):
            groups = self._encoder_groups()
            unheard = (name for name in groups if fold in (None, name, *groups[name]) or len(groups) == 1)
            context.recogniser = recognisers / next(unheard)
            context.fbank = build_stamp(features).conf
        return context
