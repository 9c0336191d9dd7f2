"""Which files belong to one recording."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cogspeech.base import audio
from cogspeech.base.errors import UserError
from cogspeech.corpora import transcripts
from cogspeech.corpora.fields import walk

_NO_TRANSCRIPTS = ("corpus", "readme", "license", "licence")
_DOCUMENTS = (*transcripts.SUFFIXES, "", ".doc", ".rtf", ".odt", ".pdf", ".md", ".json", ".xls")
# Words of a folder's name that say what kind of file it holds, and not whose.
_KIND_OF_FILE = re.compile(
    r"(?:audio|sound|media|video|wave?|mp3|mp4|m4a|flac|opus|rec(?:ording)?|clip|text|txt|trans(?:cript(?:ion)?)?|"
    r"chat?|textgrid|elan|eaf|srt|vtt|docx?|subtitle|turn|segment(?:ation)?|annotation|draft|file|raw|full|enhanced|"
    r"manual|typed|corrected|checked|final)s?|[录錄]音|音[频頻]|文本|[转轉][录錄写寫]|逐字稿"
)


@dataclass
class Files:
    """One recording's audio, transcript and segmentation file, in any combination."""

    name: str
    paths: list[Path]

    @property
    def sounds(self) -> list[Path]:
        """The best format first. A file of no known kind may well be audio, which is read by its content."""
        rank = {suffix: number for number, suffix in enumerate(audio.SUFFIXES)}
        sounds = (path for path in self.paths if path.suffix.lower() not in _DOCUMENTS)
        return sorted(sounds, key=lambda path: rank.get(path.suffix.lower(), len(rank)))


def _listed(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    known = (file for file in walk(path)[1] if file.suffix.lower() in (*audio.SUFFIXES, *transcripts.SUFFIXES))
    if not (found := [file for file in known if file.stem.lower() not in _NO_TRANSCRIPTS]):
        raise UserError(f"{path}: holds no audio files or transcripts")
    return found


def _owner(path: Path) -> tuple[str, ...]:
    """audio/p01/ and text/p01/ have one owner; p01/ and p02/ have two."""
    words = re.split(r"[\W_]+", os.path.abspath(path.parent).casefold())
    return tuple(word for word in words if word and not _KIND_OF_FILE.fullmatch(word))


def pair_files(paths: Iterable[Path]) -> list[Files]:
    """Files of one name are one recording: in one folder, or in two that differ only by the kind of file."""
    walk.cache_clear()
    by_stem: dict[str, dict[tuple[str, ...], list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in {file.resolve(): file for given in paths for file in _listed(given)}.values():
        stem = Path(path.stem).stem if Path(path.stem).suffix.lower() in audio.SUFFIXES else path.stem  # a.wav.txt
        by_stem[stem.casefold()][_owner(path)].append(path)
    paired = []
    for owners in by_stem.values():
        groups = []
        for files in owners.values():
            folders = list(dict.fromkeys(path.parent for path in files))
            sound_folders = {path.parent for path in Files("", files).sounds}
            if len(sound_folders) > 1 or len(folders) > 2:  # each has a recording of this name
                groups += [[path for path in files if path.parent == folder] for folder in folders]
            else:
                groups.append(files)
        paired += [Files(str(g[0].with_suffix("")) if len(groups) > 1 else g[0].stem, g) for g in groups]
    return paired
