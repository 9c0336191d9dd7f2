"""Restoring commas, full stops and question marks to a stream of words."""

import importlib
from typing import TYPE_CHECKING

from cogspeech.base.config import Conf, check_choice, construct

if TYPE_CHECKING:
    from cogspeech.punctuation.punctuator import Punctuator

MODELS = {"birnn": "birnn.BiRnnPunctuator", "bert": "bert.BertPunctuator"}


def build_punctuator(conf: Conf, source: object) -> "Punctuator":
    settings = dict(conf)
    check_choice(f"model in {source}:", name := settings.pop("model", ""), MODELS)
    module, kind = MODELS[name].split(".")
    return construct(getattr(importlib.import_module(f"{__name__}.{module}"), kind), settings, source)
