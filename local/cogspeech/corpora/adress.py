"""ADReSS 2020, with its official split."""

import re
from pathlib import Path

from cogspeech.corpora.challenge import AD_LABELS, apply_tables, folders_below, side_tables
from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording
from cogspeech.corpora.fields import add_transcript, audio_in, files_in, gathering, walk


def _transcripts(root: Path) -> list[Path]:
    files = files_in(root, ".cha")
    return [
        path for path in files if re.fullmatch(r"S\d{3}", path.stem) and "transcription" in folders_below(path, root)
    ]


def recognises(path: Path) -> bool:
    return bool(_transcripts(path))


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(sources=list(walk(path)[0]))
    rows = side_tables(path, corpus)
    audio = {sound.stem: str(sound.absolute()) for sound in reversed(audio_in(path))}
    for transcript in _transcripts(path):
        recording = Recording(transcript.stem, transcript.stem, audio=audio.get(transcript.stem, ""))
        with gathering(corpus):
            add_transcript(recording, transcript, corpus, options)
            apply_tables(recording, rows, AD_LABELS, folders_below(transcript, path))
            corpus.recordings.append(recording)
    return corpus
