"""Classifiers and regressors: scikit-learn style estimators over one recording's `Sample`."""

import importlib
from typing import TYPE_CHECKING

from cogspeech.base.config import Conf, check_choice, construct
from cogspeech.base.errors import UserError
from cogspeech.classify.views import AUDIO, TEXT, VIEWS

if TYPE_CHECKING:
    from cogspeech.classify.estimator import Estimator

ENCODER = "encoder"  # a recogniser that stage 3 trained
# name -> (class, what it reads). A linear model reads whatever its views do.
MODELS: dict[str, tuple[str, set[str]]] = {
    "bhann": ("hierarchical.Bhann", {TEXT}),
    "hbrnn": ("hierarchical.Hbrnn", {TEXT}),
    "blstm": ("hierarchical.Blstm", {TEXT}),
    "encoder": ("transfer.EncoderTransfer", {AUDIO, ENCODER}),
    "linear": ("linear.Linear", set()),
    "shuffled": ("controls.Shuffled", set()),
    "majority": ("controls.Majority", set()),
}


def reads(conf: Conf, source: object) -> set[str]:
    check_choice(f"model in {source}:", conf.get("model", ""), MODELS)
    if not isinstance(views := conf.get("views") or {}, dict):
        raise UserError(f"{source}: 'views' takes a view's name and its settings on each line, as in 'words: {{}}'")
    for name in views:
        check_choice(f"view in {source}:", name, VIEWS)
    return MODELS[conf["model"]][1] | {VIEWS[name][1] for name, settings in views.items() if settings is not False}


def build_estimator(conf: Conf, source: object) -> "Estimator":
    reads(conf, source)
    module, kind = MODELS[conf["model"]][0].split(".")
    settings = {key: value for key, value in conf.items() if key != "model"}
    return construct(getattr(importlib.import_module(f"{__name__}.{module}"), kind), settings, source)
