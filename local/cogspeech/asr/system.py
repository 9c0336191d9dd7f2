"""One recogniser of any backend, from the folders that stages 3 and 4 wrote or from a packed model."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from cogspeech.asr import ESPNET, WEIGHTS, backend_conf, backend_of
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.asr.speech import Transcriber
from cogspeech.base.config import Conf
from cogspeech.base.files import write_text
from cogspeech.features.fbank import Fbank

if TYPE_CHECKING:
    from cogspeech.asr.decoding import Listener


@dataclass
class AsrSystem:
    conf: Conf
    decode: Conf
    fbank: Conf
    search: str
    lang: str
    model: Path
    graph: Path

    @property
    def backend(self) -> str:
        return backend_of(self.conf, self.model)

    def listener(self, ngpu: int) -> "Listener":
        if self.backend == ESPNET:
            from cogspeech.asr.recogniser import Recogniser

            return Recogniser(self.model, Fbank(**self.fbank), DecodeConf(**self.decode), ngpu)
        from cogspeech.asr.wav2vec2 import Wav2Vec2

        source = str(self.model) if (self.model / WEIGHTS).exists() else backend_conf(self.conf, self.model).model
        return Wav2Vec2(source, DecodeConf(**self.decode), ngpu)

    def transcriber(self, ngpu: int) -> Transcriber:
        if self.backend == "whisper":
            from cogspeech.asr.whisper import WhisperTranscriber

            return WhisperTranscriber(self.model, backend_conf(self.conf, self.model), self.lang, ngpu)
        if self.backend == "import":
            from cogspeech.asr.imported import ImportedTranscriber

            return ImportedTranscriber(backend_conf(self.conf, self.model), self.lang)
        from cogspeech.asr.decoding import UnitTranscriber

        return UnitTranscriber(self.listener(ngpu), self.search, self.graph, self.lang)

    def copy_to(self, directory: Path) -> None:
        """Just what `transcriber` reads: no checkpoints, logs or lists of utterances."""
        directory.mkdir(parents=True)
        names = {ESPNET: ["tokens.txt", "bpe.model", WEIGHTS], "whisper": ["*"]}.get(self.backend, [])
        files = [path for name in names for path in self.model.glob(name)]
        if self.search == "graph":
            files += [self.graph / name for name in ("TLG.fst", "words.txt", "weights.json")]
        for path in files:
            shutil.copyfile(path, directory / path.name)
        if self.backend == ESPNET:
            from cogspeech.asr.network import portable_arguments

            write_text(directory / "config.yaml", yaml.safe_dump(portable_arguments(self.model), allow_unicode=True))
        if self.backend == "wav2vec2":
            self.listener(0).save(directory)  # type: ignore[attr-defined]
