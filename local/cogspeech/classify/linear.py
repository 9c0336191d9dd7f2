"""A linear head on each view, combined and calibrated inside the training folds."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

from cogspeech.base.config import Conf, check_choice, construct
from cogspeech.base.errors import UserError
from cogspeech.classify.estimator import Estimator, FitContext, State
from cogspeech.classify.heads import HEADS, combine
from cogspeech.classify.samples import Sample
from cogspeech.classify.views import AUDIO, TEXT, VIEWS
from cogspeech.classify.views.view import View

_FEWEST_CONTROLS = 10  # for norms of their own


def _build_view(name: str, settings: Conf | None) -> View:
    check_choice("view", name, VIEWS)
    if not isinstance(settings, dict | None):
        raise UserError(f"the view '{name}' takes key: value pairs, {{}} for its defaults, or false")
    module, kind = VIEWS[name][0].split(".")
    return construct(getattr(importlib.import_module(f"cogspeech.classify.views.{module}"), kind), settings or {}, name)


@dataclass(repr=False, eq=False)
class Linear(Estimator):
    """It needs no epoch picked, so it trains on the dev fold too. A view of what the input lacks is passed over."""

    views: dict[str, Any] = field(default_factory=dict)
    head: str = "ridge"
    balance_classes: bool = False
    adjust_for: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_choice("head", self.head, HEADS)
        for fact in self.adjust_for:
            check_choice("adjust_for", fact, ("age", "education"))
        self._views = {name: _build_view(name, conf) for name, conf in (self.views or {}).items() if conf is not False}
        if not self._views:
            raise UserError("list at least one view under 'views'")

    def _usable(self, samples: Sequence[Sample]) -> dict[str, View]:
        present = {TEXT: any(sample.tokens for sample in samples), AUDIO: all(sample.entry for sample in samples)}
        usable = {name: view for name, view in self._views.items() if present.get(VIEWS[name][1], True)}
        return usable or self._views  # a recogniser may have heard nothing at all

    def prepare(self, samples: Sequence[Sample], sample: Sample) -> None:
        for view in self._usable(samples).values():
            view.prepare(sample)

    def warm_up(self, sample: Sample) -> None:
        for name in self.fitted_["views"]:
            self._views[name].warm_up(sample)

    def _covariates(self, samples: Sequence[Sample]) -> np.ndarray:
        return np.array([[sample.number(fact) for fact in self.adjust_for] for sample in samples])

    def _fit_norms(self, samples: Sequence[Sample], outputs: np.ndarray, is_control: np.ndarray) -> None:
        """How the heads' outputs move with age and education in healthy people; that much is then taken off."""
        covariates = self._covariates(samples)
        if np.isnan(covariates).all():
            raise UserError(f"'adjust_for' needs the column {' or '.join(self.adjust_for)} in the corpus's table")
        rows = is_control if is_control.sum() >= _FEWEST_CONTROLS else slice(None)
        centre = np.ma.masked_invalid(covariates[rows]).mean(axis=0).filled(np.nan)
        centred = np.nan_to_num(covariates[rows] - centre)
        self.fitted_["norms"] = {"centre": centre, "slopes": np.tensordot(np.linalg.pinv(centred), outputs[rows], 1)}

    def _adjusted(self, samples: Sequence[Sample], outputs: np.ndarray) -> np.ndarray:
        if not (norms := self.fitted_.get("norms")):
            return outputs
        return outputs - np.tensordot(np.nan_to_num(self._covariates(samples) - norms["centre"]), norms["slopes"], 1)

    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None:
        samples = [*samples, *context.dev]
        targets = np.concatenate([targets, context.dev_targets.astype(targets.dtype)])
        people, held_out = [sample.speaker for sample in samples], []
        self.fitted_: State = {"views": {}, "centre": float(targets.mean()), "spread": float(targets.std())}
        for name, view in self._usable(samples).items():
            view.fit(samples)
            head = HEADS[self.head](view.transform(samples), targets, context.classes, people)
            self.fitted_["views"][name] = {"state": view.state, "weights": head.weights, "bias": head.bias}
            held_out.append(head.held_out)
        outputs = np.stack(held_out, axis=1)
        if self.adjust_for:
            self._fit_norms(samples, outputs, targets == context.control)
        combination = combine(self._adjusted(samples, outputs), targets, context.classes, self.balance_classes)
        self.fitted_ |= {"weights": combination.weights, "bias": combination.bias}
        print("weights:", *(f"{n} {w:.2f}" for n, w in zip(self.fitted_["views"], combination.weights, strict=True)))

    def _outputs(self, samples: Sequence[Sample]) -> np.ndarray:
        fitted = self.fitted_
        heads = [self._views[name].transform(samples) @ h["weights"] + h["bias"] for name, h in fitted["views"].items()]
        combined = fitted["weights"] @ self._adjusted(samples, np.stack(heads, axis=1)) + fitted["bias"]
        return (
            special.softmax(combined, axis=1) if len(self.classes_) else combined * fitted["spread"] + fitted["centre"]
        )

    def token_weights(self, sample: Sample, column: int) -> list[float] | None:
        from cogspeech.classify.words import per_token

        if not (head := self.fitted_["views"].get("words")):
            return None
        view: Any = self._views["words"]
        return per_token(sample.tokens, view.pauses, view.word_weights(sample, head["weights"][:, column]))

    def _state(self) -> State:
        return self.fitted_

    def _restore(self, state: State) -> None:
        self.fitted_ = state
        for name, head in state["views"].items():
            self._views[name].state = head["state"]

    def export(self, directory: Path, lang: str) -> Conf:
        used = self.fitted_["views"]
        return {
            "views": {name: self._views[name].export(directory, lang) if name in used else False for name in self.views}
        }
