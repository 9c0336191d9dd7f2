"""New recordings: pairing their files, and cutting them into turns as stage 1 does."""

import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import soundfile

from cogspeech.base import audio, vad
from cogspeech.base.datadir import UNTRANSCRIBED, DataDir
from cogspeech.base.errors import UserError
from cogspeech.classify.samples import OtherTurn
from cogspeech.corpora.corpus import Note, Recording, Turn
from cogspeech.corpora.fields import walk
from cogspeech.corpora.segmenting import to_utterances
from cogspeech.corpora.transcripts import SUFFIXES, read_transcript

_NO_TRANSCRIPTS = ("corpus", "readme", "license", "licence")


@dataclass
class Files:
    """One recording's audio, transcript and segmentation file, in any combination."""

    name: str
    paths: list[Path]

    @property
    def sounds(self) -> list[Path]:
        """The best format first."""
        sounds = (path for path in self.paths if path.suffix.lower() in audio.SUFFIXES)
        return sorted(sounds, key=lambda path: audio.SUFFIXES.index(path.suffix.lower()))


@dataclass
class Visit:
    name: str
    data: DataDir
    examiner: list[OtherTurn] = field(default_factory=list)
    all_speech: bool = False  # nothing said who speaks in the audio
    facts: dict[str, str] = field(default_factory=dict)

    @property
    def is_transcribed(self) -> bool:
        return any(utterance.flag != UNTRANSCRIBED for utterance in self.data.utterances)


def _listed(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    known = (file for file in walk(path)[1] if file.suffix.lower() in (*audio.SUFFIXES, *SUFFIXES))
    if not (found := [file for file in known if file.stem.lower() not in _NO_TRANSCRIPTS]):
        raise UserError(f"{path}: holds no audio files or transcripts")
    return found


def pair_files(paths: Iterable[Path]) -> list[Files]:
    """Files of one name are one recording, unless two folders each have audio, or each a transcript, of that name."""
    walk.cache_clear()
    by_stem = defaultdict(list)
    for path in {file.resolve(): file for given in paths for file in _listed(given)}.values():
        by_stem[path.stem.casefold()].append(path)
    paired = []
    for files in by_stem.values():
        kinds = Counter(
            is_sound for is_sound, _ in {(path.suffix.lower() in audio.SUFFIXES, path.parent) for path in files}
        )
        if max(kinds.values()) == 1:
            paired.append(Files(files[0].stem, files))
            continue
        for folder in dict.fromkeys(path.parent for path in files):
            paired.append(Files(str(folder / files[0].stem), [path for path in files if path.parent == folder]))
    return paired


def _turns(files: Files, lang: str, seconds: float | None) -> list[Turn]:
    """A transcript's turns or, failing that, a segmentation file's."""
    read = [read_transcript(path, files.name, lang).turns for path in files.paths if path not in files.sounds]
    with_words = [turns for turns in read if any(turn.tokens is not None for turn in turns)]
    if len(with_words or read) > 1:
        raise UserError(f"{files.name}: has {len(with_words or read)} transcripts; pass one")
    turns = next(iter(with_words or read), [])
    last = max((turn.end or 0 for turn in turns), default=0)
    if seconds and not with_words and 10 * seconds < last < 1010 * seconds:  # ADReSSo's files count milliseconds
        for turn in turns:
            turn.start, turn.end = (None if time is None else time / 1000 for time in (turn.start, turn.end))
    return turns


@contextmanager
def open_visit(files: Files, lang: str, channel: int = 0) -> Iterator[Visit]:
    for path in files.paths:
        if not path.is_file():
            raise UserError(f"{path}: no such file")
    sound = str(files.sounds[0].absolute()) if files.sounds else ""
    audio.read_recording.cache_clear()  # the file may have been recorded anew under the same name
    vad.speech_in.cache_clear()
    with tempfile.TemporaryDirectory() as scratch:
        seconds = audio.probe(sound, sys.executable)[1] if sound else None
        if sound and channel:
            samples, sound = audio.read_audio(sound, channel=channel), f"{scratch}/channel.wav"
            soundfile.write(sound, samples, audio.RATE)
        recording, notes = Recording("visit", "visit", _turns(files, lang, seconds), sound), list[Note]()
        if not (utterances := to_utterances(recording, seconds, notes) if sound or recording.turns else []):
            raise UserError(f"{files.paths[0]}: holds no speech by the participant")
        data = DataDir(utterances, {"visit": sound}, {"visit": seconds}) if seconds else DataDir(utterances)
        others = [OtherTurn([], turn.start, turn.end) for turn in recording.turns if not turn.participant]
        is_timed = any(turn.start is not None for turn in recording.turns)
        yield Visit(files.name, data, others, bool(sound) and not channel and not is_timed)
