"""TAUKADIAL, with its official split: three pictures a person, audio only."""

import re
from pathlib import Path

from cogspeech.corpora.challenge import apply_tables, folders_below, side_tables
from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording
from cogspeech.corpora.fields import audio_in, gathering, walk

_STEM = re.compile(r"tauka?dial-(\d+)-\d+", re.IGNORECASE)


def _sounds(root: Path) -> list[tuple[Path, str]]:
    return [(path, match[1]) for path in audio_in(root) if (match := _STEM.fullmatch(path.stem))]


def recognises(path: Path) -> bool:
    return bool(_sounds(path))


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(sources=list(walk(path)[0]))
    rows = side_tables(path, corpus)
    for sound, person in _sounds(path):
        recording = Recording(sound.stem, person, audio=str(sound.absolute()))
        with gathering(corpus):
            apply_tables(recording, rows, {"nc": "control", "mci": "mci"}, folders_below(sound, path))
            corpus.recordings.append(recording)
    return corpus
