"""A Kaldi data directory, or a folder of train, dev and test ones."""

import os
import re
import shlex
from pathlib import Path

from cogspeech.base.datadir import UNTRANSCRIBED, read_consistent
from cogspeech.base.errors import UserError
from cogspeech.base.study import TRAIN
from cogspeech.base.text import tokenize
from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording, Turn
from cogspeech.corpora.folds import split_named


def _directories(root: Path) -> list[tuple[Path, str]]:
    if (root / "utt2spk").is_file():
        return [(root, "")]
    found = [folder for folder in sorted(root.iterdir()) if (folder / "utt2spk").is_file()]
    return [(folder, split_named(folder.name.lower()) or "?") for folder in found]


def recognises(path: Path) -> bool:
    return path.is_dir() and bool(_directories(path))


def _absolute(entry: str, directory: Path) -> str:
    """Relative paths start from the data directory or, as in Kaldi, from the current one."""

    def found(name: str) -> str | None:
        candidates = (os.path.abspath(base / name) for base in (directory, Path.cwd()))
        return next(filter(os.path.isfile, candidates), None)

    if not entry.endswith("|"):
        name, offset = re.fullmatch(r"(.*?)(:\d+)?", entry).groups("")  # type: ignore[union-attr]
        return found(entry) or (found(name) or os.path.abspath(directory / name)) + offset
    words = entry.split(" ")
    for index, word in enumerate(words):
        name = word.rstrip("|").strip("'\"")
        if ("/" in name or "." in name) and not name.startswith("/") and (path := found(name)):
            words[index] = shlex.quote(path) + "|" * word.endswith("|")
    return " ".join(words)


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(speech_only=True, sources=[path])
    directories = _directories(path)
    if not any(part in ("", TRAIN) for _, part in directories):
        raise UserError(f"{path}: expected a Kaldi data directory, or train/ and test/ ones inside it")
    for directory, part in directories:
        if part == "?":
            corpus.leave_out(directory.name, "a data directory that is not called train, dev or test")
            continue
        data, problems = read_consistent(directory)
        corpus.problems += problems
        corpus.sources += [directory / name for name in ("wav.scp", "segments", "text", "utt2spk")]
        data.audio = {name: _absolute(entry, directory) for name, entry in data.audio.items()}
        data = data.with_channels_apart()
        for name, utterances in data.by_recording().items():
            turns = [
                Turn(
                    None if u.flag == UNTRANSCRIBED else tokenize(" ".join(u.tokens), options.lang),
                    u.start,
                    u.end,
                    id=u.id,
                    speaker=u.speaker,
                )
                for u in utterances
            ]
            audio = data.audio.get(name, "")
            corpus.recordings.append(Recording(name, utterances[0].speaker, turns, audio, fold=part))
    return corpus
