"""Audio in any format, rate and channel count, as mono 16-bit samples: Kaldi's scale."""

import io
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from cogspeech.base.datadir import Utterance
from cogspeech.base.errors import UserError

RATE = 16000
MAX_HOURS = 4
CONTAINER_SUFFIXES = (".m4a", ".aac", ".wma", ".amr", ".3gp", ".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mpg")
# Best first, for when a recording exists in several formats.
SUFFIXES = (".wav", ".flac", ".sph", ".aiff", ".aif", ".mp3", ".ogg", ".opus", *CONTAINER_SUFFIXES)
_OUR_PIPE = "-m cogspeech wav "
_BLOCK = 2**20


def _file_of(entry: str) -> Path | None:
    """The file behind a wav.scp entry; None for somebody else's pipe."""
    if not entry.endswith("|"):
        return Path(entry)
    return Path(shlex.split(entry[:-1])[-1]) if _OUR_PIPE in entry else None


def _container_blocks(path: Path) -> Iterator[tuple[np.ndarray, int]]:
    import av

    try:
        with av.open(str(path.absolute())) as container:
            if not container.streams.audio:
                raise UserError(f"{path}: has no sound track")
            to_float = av.AudioResampler(format="fltp")
            for frame in container.decode(audio=0):
                for converted in to_float.resample(frame):
                    yield converted.to_ndarray().T, converted.sample_rate
    except av.FFmpegError as error:
        raise UserError(f"{path}: not readable as audio ({error.strerror}); export it again") from None


def _blocks(entry: str) -> Iterator[tuple[np.ndarray, int]]:
    """Float blocks of (frames, channels), each with its rate."""
    path = _file_of(entry)
    if path and not path.is_file():
        raise UserError(f"{path}: no such audio file")
    if path and path.suffix.lower() in CONTAINER_SUFFIXES:
        yield from _container_blocks(path)
        return
    source: Path | io.BytesIO
    if path:
        source = path
    else:  # a pipe in a Kaldi wav.scp is a command by definition
        piped = subprocess.run(["bash", "-c", entry[:-1]], capture_output=True)
        if piped.returncode:
            cause = piped.stderr.decode(errors="replace").strip().splitlines()[-1:]
            raise UserError(f"the wav.scp command '{entry}' failed: {''.join(cause)}")
        data = piped.stdout
        if data[:4] == b"RIFF" and (at := data.find(b"data", 12, 4096)) > 0:  # a pipe cannot know its length
            data = data[: at + 4] + b"\xff\xff\xff\xff" + data[at + 8 :]
        source = io.BytesIO(data)
    try:
        with soundfile.SoundFile(source) as sound:
            while len(block := sound.read(_BLOCK, dtype="float32", always_2d=True)):
                yield block, sound.samplerate
    except soundfile.LibsndfileError as error:
        raise UserError(f"{path or entry}: not readable as audio ({error.error_string}); export it again") from None


def _header(path: Path | None) -> Any:
    if not path or not path.is_file() or path.suffix.lower() in CONTAINER_SUFFIXES:
        return None
    try:
        return soundfile.info(path)
    except soundfile.LibsndfileError:
        return None  # decoding reports it


def _is_plain(info: Any, rate: int) -> bool:
    """Whether the file holds the samples just as they are wanted."""
    return bool(info) and (info.format, info.subtype, info.channels, info.samplerate) == ("WAV", "PCM_16", 1, rate)


def to_int16(samples: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(samples), -32768, 32767).astype(np.int16)


def read_audio(entry: str, rate: int = RATE, channel: int = 0) -> np.ndarray:
    """Decode a path or a wav.scp entry. Channels are averaged, unless one is named, counting from 1."""
    path = _file_of(entry)
    if channel <= 1 and path and path.suffix.lower() == ".wav" and _is_plain(_header(path), rate):
        return soundfile.read(path, dtype="int16")[0]
    pieces, resampler = [np.zeros(0, np.int16)], None
    for block, source_rate in _blocks(entry):
        if channel > block.shape[1]:
            raise UserError(f"{entry}: has no channel {channel}")
        block = block[:, channel - 1 : channel] if channel else block
        mono = reduce(np.add, block.T) * np.float32(32768 / block.shape[1])
        if source_rate != rate:
            resampler = resampler or soxr.ResampleStream(source_rate, rate, 1)
            mono = resampler.resample_chunk(mono)
        pieces.append(to_int16(mono))
    if resampler:
        pieces.append(to_int16(resampler.resample_chunk(np.zeros(0, np.float32), last=True)))
    return np.concatenate(pieces)


@lru_cache(maxsize=2)
def read_recording(entry: str) -> np.ndarray:
    """`read_audio`, for callers that come back to a recording turn after turn. Do not change the samples."""
    return read_audio(entry)


def cut(samples: np.ndarray, utterance: Utterance, rate: float) -> np.ndarray:
    """An utterance's samples, rounded as Kaldi's extract-segments rounds them."""
    end = None if utterance.end is None else int(utterance.end * rate + 0.5)
    return samples[int(utterance.start * rate + 0.5) : end]


def probe(entry: str, python: str) -> tuple[str, float]:
    """The wav.scp entry through which Kaldi can read this audio, and its length in seconds."""
    path = _file_of(entry)
    info = _header(path)
    seconds = info.duration if info else sum(len(block) / rate for block, rate in _blocks(entry))
    if not seconds:
        raise UserError(f"{path or entry}: holds no sound; export it again")
    if seconds > MAX_HOURS * 3600:
        raise UserError(f"{path or entry}: longer than the limit of {MAX_HOURS} hours; split it")
    if path is None:
        return entry, seconds
    if _is_plain(info, RATE) and len(str(path).split()) == 1:
        return str(path), seconds
    return f"{shlex.quote(python)} {_OUR_PIPE}{shlex.quote(str(path))} |", seconds


def source_files(entries: Iterable[str]) -> list[str]:
    """The files that wav.scp entries read, as far as a pipe shows them."""
    files = []
    for entry in entries:
        if path := _file_of(entry):
            files.append(str(path))
        else:
            files += [word for word in entry.replace("'", " ").split() if word[0] == "/" and Path(word).is_file()]
    return files


def change_speed(samples: np.ndarray, factor: float) -> np.ndarray:
    """Play faster or slower, pitch and all, as sox's `speed` does."""
    return samples if factor == 1 else soxr.resample(samples.astype(np.float32), factor * RATE, RATE)
