"""Regularised linear models whose strength is picked by inner folds of the training people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold

from cogspeech.classify.estimator import Estimator, FitContext
from cogspeech.classify.samples import Sample

_INNER_FOLDS = 4


@dataclass(repr=False, eq=False)
class LinearEstimator(Estimator):
    """Needs no epoch picked, so it trains on the dev fold too. Classes are weighted to count equally."""

    c_values: Sequence[float] = (1.0, 10.0, 100.0)

    def _fit_features(self, samples: Sequence[Sample]) -> Any:
        raise NotImplementedError

    def _features(self, samples: Sequence[Sample]) -> Any:
        raise NotImplementedError

    def _fit_model(self, features: Any, targets: np.ndarray, c: float) -> Any:
        if not len(self.classes_):
            return Ridge(alpha=1 / c).fit(features, targets)
        return LogisticRegression(alpha=1 / c, class_weight="balanced", max_iter=1000).fit(features, targets)

    def _model_outputs(self, model: Any, features: Any) -> np.ndarray:
        if not len(self.classes_):
            return model.predict(features)[:, None]
        outputs = np.zeros((features.shape[0], len(self.classes_)))
        outputs[:, model.classes_] = model.predict_proba(features)
        return outputs

    def _inner_loss(self, features: Any, targets: np.ndarray, people: list[str], c: float) -> float:
        loss = 0.0
        weights = 1 / np.bincount(targets)[targets] if len(self.classes_) else None
        for train, held in GroupKFold(min(_INNER_FOLDS, len(set(people)))).split(targets, groups=people):
            if len(set(targets[train])) > 1:
                outputs = self._model_outputs(self._fit_model(features[train], targets[train], c), features[held])
                if weights is None:
                    loss += np.abs(outputs[:, 0] - targets[held]).sum()
                else:
                    loss += log_loss(
                        targets[held], outputs, normalize=False, sample_weight=weights[held], labels=self.classes_
                    )
        return loss

    def _fit(self, samples: Sequence[Sample], targets: np.ndarray, context: FitContext) -> None:
        samples, targets = (
            [*samples, *context.dev],
            np.concatenate([targets, context.dev_targets.astype(targets.dtype)]),
        )
        features, people = self._fit_features(samples), [sample.speaker for sample in samples]
        candidates = self.c_values if len(set(people)) > 1 else self.c_values[:1]
        self.c_ = candidates[0]
        if len(candidates) > 1:
            self.c_ = min(candidates, key=lambda c: self._inner_loss(features, targets, people, c))
        self.model_ = self._fit_model(features, targets, self.c_)

    def _outputs(self, samples: Sequence[Sample]) -> np.ndarray:
        return self._model_outputs(self.model_, self._features(samples))
