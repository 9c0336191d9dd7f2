"""Stage 6: punctuate the test people of one split, from their manual words or from a recogniser's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.torch import load_model, save_model

from cogspeech.base import compute
from cogspeech.base.config import Conf
from cogspeech.base.ctm import TimedWord
from cogspeech.base.files import read_json, write_json
from cogspeech.base.progress import Progress, notice
from cogspeech.base.study import Portion, Split, utterances_in
from cogspeech.base.text import replace_words, with_marks, words_of
from cogspeech.punctuation import build_punctuator
from cogspeech.punctuation.pause_stage import Heard, PauseStage, fit_pause_stage
from cogspeech.punctuation.punctuator import Punctuator
from cogspeech.punctuation.streams import CLASSES, Stream, recording_tokens

type Recognised = Mapping[str, list[TimedWord]]


@dataclass
class Restorer:
    """Marks for recognised words."""

    punctuator: Punctuator
    stage: PauseStage | None

    @classmethod
    def load(cls, conf: Conf, directory: Path, ngpu: int) -> "Restorer":
        punctuator, stage = build_punctuator(conf, directory), None
        punctuator.load(directory, compute.device(ngpu))
        if (directory / "pause_stage.json").exists():
            settings = read_json(directory / "pause_stage.json")
            stage = PauseStage(settings["input_size"]).eval()
            stage.bias = settings["bias"]
            load_model(stage, directory / "pause_stage.safetensors")
        return cls(punctuator, stage)

    def marks(self, words: Sequence[TimedWord]) -> list[str]:
        if self.stage and words:
            return [CLASSES[label] for label in self.stage.labels(Heard.of(words, self.punctuator))]
        return [CLASSES[label] for label in self.punctuator.labels([timed.word for timed in words])]


def _pause_stage(punctuator: Punctuator, split: Split, recognised: Recognised, directory: Path) -> PauseStage | None:
    def examples(portion: Portion) -> list[tuple[Heard, np.ndarray]]:
        labelled = (
            (recognised[name], Stream.of(replace_words(tokens, [timed.word for timed in recognised[name]])).labels)
            for name, tokens in recording_tokens(utterances_in(portion)).items()
            if name in recognised
        )
        return [(Heard.of(words, punctuator), labels) for words, labels in labelled if labels.any()]

    training, dev = examples(split.train), examples(split.dev)
    if not training or not dev:
        return None
    stage = fit_pause_stage(training, dev)
    verdict = "raise the dev F1, and are used" if stage else "do not raise the dev F1, and are not used"
    notice(f"{split.name}: pause lengths {verdict}")
    if stage:
        write_json(directory / "pause_stage.json", {"bias": stage.bias, "input_size": stage.gru.input_size})
        save_model(stage, str(directory / "pause_stage.safetensors"))
    return stage


def restore(
    punctuator: Punctuator, split: Split, recognised: Recognised | None, directory: Path
) -> dict[str, list[str]]:
    """Each test recording's words, unchanged, with the predicted marks between them."""
    stage = _pause_stage(punctuator, split, recognised, directory) if recognised and punctuator.pause_stage else None
    manual = recording_tokens(utterances_in(split.test))
    restored, progress = {}, Progress(len(manual))
    for done, (name, tokens) in enumerate(manual.items(), 1):
        timed = [TimedWord(word, 0, 0) for word in words_of(tokens)] if recognised is None else recognised.get(name, [])
        restored[name] = with_marks((item.word for item in timed), Restorer(punctuator, stage).marks(timed))
        progress.update(done)
    return restored
