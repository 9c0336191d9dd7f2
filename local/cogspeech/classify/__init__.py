"""Classifiers and regressors: scikit-learn style estimators over one recording's `Sample`."""

import importlib
from typing import TYPE_CHECKING

from cogspeech.base.config import Conf, check_choice, construct

if TYPE_CHECKING:
    from cogspeech.classify.estimator import Estimator

# name -> (class, what it reads). `text` models run once on each transcript input.
MODELS = {
    "bhann": ("hierarchical.Bhann", "text"),
    "hbrnn": ("hierarchical.Hbrnn", "text"),
    "blstm": ("hierarchical.Blstm", "text"),
    "tfidf": ("tfidf.Tfidf", "text"),
}


def reads(conf: Conf, source: object) -> str:
    check_choice(f"model in {source}:", conf.get("model", ""), MODELS)
    return MODELS[conf["model"]][1]


def build_estimator(conf: Conf, source: object) -> "Estimator":
    reads(conf, source)
    module, kind = MODELS[conf["model"]][0].split(".")
    settings = {key: value for key, value in conf.items() if key != "model"}
    return construct(getattr(importlib.import_module(f"{__name__}.{module}"), kind), settings, source)
