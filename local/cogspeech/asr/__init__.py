"""Speech recognition: tokens, language models, training and decoding."""

import importlib
from typing import Any

from cogspeech.base.config import Conf, check_choice, construct

ESPNET = "espnet"
WEIGHTS = "model.safetensors"
FEWEST_FRAMES = 8  # what a convolutional front end needs to give one step
# An ASR conf is native ESPnet YAML unless its `backend` names one of these.
_OTHER_BACKENDS = {
    "whisper": "whisper.WhisperConf",
    "wav2vec2": "wav2vec2.Wav2Vec2Conf",
    "import": "imported.ImportConf",
}


def backend_of(conf: Conf, source: object) -> str:
    check_choice(f"backend in {source}:", backend := conf.get("backend", ESPNET), [ESPNET, *_OTHER_BACKENDS])
    return backend


def backend_conf(conf: Conf, source: object) -> Any:
    """The checked settings of a recogniser that ESPnet does not train."""
    module, kind = _OTHER_BACKENDS[backend_of(conf, source)].split(".")
    settings = {key: value for key, value in conf.items() if key != "backend"}
    return construct(getattr(importlib.import_module(f"{__name__}.{module}"), kind), settings, source)
