"""Entries of wav.scp: a file, a place in an archive or a pipe, and one channel of any of them."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_OUR_TOOL = " -m cogspeech wav "


@dataclass(frozen=True)
class AudioSource:
    location: str  # a path, `x.ark:offset`, or a command that ends in `|`
    channel: int = 0  # from 1; 0 mixes them all

    @classmethod
    def parse(cls, entry: str) -> "AudioSource":
        """Our own pipes are seen through, so that reading one starts no process."""
        before, tool, after = entry.partition(_OUR_TOOL)
        if tool and entry.endswith("|"):
            match shlex.split(after[:-1]):
                case ["--channel", channel, "-"] if "|" in before:
                    return cls(before[: before.rindex("|") + 1], int(channel))
                case ["--channel", channel, location]:
                    return cls(location, int(channel))
                case [location] if location != "-":
                    return cls(location)
        return cls(entry)

    @property
    def is_pipe(self) -> bool:
        return self.location.endswith("|")

    @property
    def offset(self) -> int | None:
        """Where the audio starts in a Kaldi archive."""
        place = re.search(r":(\d+)$", self.location)
        return int(place[1]) if place and not os.path.isfile(self.location) else None

    @property
    def file(self) -> Path | None:
        if self.is_pipe:
            return None
        return Path(self.location if self.offset is None else self.location.rpartition(":")[0])

    def as_pipe(self) -> str:
        """The entry through which Kaldi gets this audio as 16 kHz mono WAV."""
        tool = f"{shlex.quote(sys.executable)}{_OUR_TOOL}" + (f"--channel {self.channel} " if self.channel else "")
        if not self.is_pipe:
            return f"{tool}{shlex.quote(self.location)} |"
        return f"{self.location} {tool}- |" if self.channel else self.location


def one_channel(entry: str, channel: int) -> str:
    """The entry for one channel of another's audio, counting from 1. With 0, the entry itself."""
    return AudioSource(AudioSource.parse(entry).location, channel).as_pipe() if channel else entry


def source_files(entries: Iterable[str]) -> list[str]:
    """The files that wav.scp entries read, as far as a pipe shows them."""
    files = []
    for source in map(AudioSource.parse, entries):
        if source.file:
            files.append(str(source.file))
        else:
            words = source.location.replace("'", " ").split()
            files += [word for word in words if word[0] == "/" and Path(word).is_file()]
    return files
