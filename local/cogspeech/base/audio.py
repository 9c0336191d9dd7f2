"""Audio in any format, rate and channel count, as mono 16-bit samples: Kaldi's scale."""

import io
import math
import subprocess
from functools import lru_cache
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from cogspeech.base.audio_formats import MAX_HOURS, Blocks, open_sound, too_long, tracks_of
from cogspeech.base.datadir import Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.wav_scp import AudioSource

RATE = 16000
# For finding recordings in a folder; the best first, for when one exists in several formats.
SUFFIXES = tuple(
    ".wav .flac .sph .aiff .aif .caf .mp3 .ogg .oga .opus .m4a .aac .wma .amr .3gp "
    ".mp4 .mov .m4v .mkv .webm .avi .mpg .mpeg .wmv .mts".split()
)
_OPPOSED = -0.3  # channels that correlate below this are wired in opposite phase
_OVERSHOOT = 1.25  # of full scale; lossy decoders and resampling reach this, and it is clipped


def _open(source: AudioSource) -> BinaryIO:
    if source.file is None:  # a pipe in a Kaldi wav.scp is a command by definition
        piped = subprocess.run(["bash", "-c", source.location[:-1]], capture_output=True)
        if piped.returncode:
            cause = piped.stderr.decode(errors="replace").strip().splitlines()[-1:]
            raise UserError(f"the wav.scp command '{source.location}' failed: {''.join(cause)}")
        return io.BytesIO(piped.stdout)
    if not source.file.is_file():
        raise UserError(f"{source.file}: no such audio file")
    if source.offset is None:
        return source.file.open("rb")
    from cogspeech.base.ark import audio_bytes

    return io.BytesIO(audio_bytes(source.file, source.offset))


def _is_plain(sound: soundfile.SoundFile, rate: int) -> bool:
    """Whether the file holds the samples just as they are wanted."""
    return (sound.format, sound.subtype, sound.channels, sound.samplerate) == ("WAV", "PCM_16", 1, rate)


def _mixed_down(blocks: Blocks) -> Blocks:
    """The mean of the channels, as (frames,). One in opposite phase is turned over first, or it would cancel."""
    products: dict[int, np.ndarray] = {}  # running sums, for each channel's correlation with those before it
    for block, rate in blocks:
        mix = block[:, 0]
        for number, channel in enumerate(block.T[1:]):
            a, b = mix[::7], channel[::7]
            shared, ours, theirs = products[number] = products.get(number, 0) + np.array([a @ b, a @ a, b @ b], float)
            mix = mix - channel if shared < _OPPOSED * np.sqrt(ours * theirs) else mix + channel
        yield mix / np.float32(block.shape[1]), rate


def _resampled(blocks: Blocks, rate: int, seconds: float) -> np.ndarray:
    pieces, resampler, done = [np.zeros(0, np.float32)], None, 0.0
    for mono, source_rate in blocks:
        done += len(mono) / source_rate
        if source_rate != rate:
            resampler = resampler or soxr.ResampleStream(source_rate, rate, 1)
            mono = resampler.resample_chunk(np.ascontiguousarray(mono))
        pieces.append(mono)
        if done >= seconds:
            break
    if resampler:
        pieces.append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
    return np.concatenate(pieces)


def _full_scale(samples: np.ndarray, name: object) -> float:
    """Floats should lie within 1, but some programs write them on an integer's scale, and recorders keep overs."""
    peak = float(max(samples.max(initial=0), -samples.min(initial=0)))
    if not np.isfinite(peak):
        raise UserError(f"{name}: holds samples that are no numbers; export it again")
    if peak <= _OVERSHOOT:
        return 1.0
    loud = float(np.percentile(np.abs(samples), 99.9))  # one click decides nothing
    if loud < 16:
        return min(peak, max(1.0, 4 * loud))
    return next((scale for scale in (2.0**15, 2.0**23) if loud <= scale), 2.0**31)


def _track_of(tracks: list[tuple[int, Blocks]], channel: int, name: object) -> Blocks:
    """Channels count from 1, through one track after another."""
    before = 0
    for channels, blocks in tracks:
        if channel <= before + channels:
            return ((block[:, channel - before - 1], rate) for block, rate in blocks)
        before += channels
    raise UserError(f"{name}: has no channel {channel}, only {before}")


def decode(stream: BinaryIO, name: object, rate: int = RATE, channel: int = 0, seconds: float = math.inf) -> np.ndarray:
    """One channel, counting from 1, or the mean of all channels and tracks. It may stop once it has `seconds`."""
    if channel <= 1 and (sound := open_sound(stream)) is not None and _is_plain(sound, rate):
        return sound.read(sound.frames, dtype="int16")
    tracks = tracks_of(stream, name)
    chosen = [_track_of(tracks, channel, name)] if channel else [_mixed_down(blocks) for _, blocks in tracks]
    samples, *others = sorted((_resampled(blocks, rate, seconds) for blocks in chosen), key=len, reverse=True)
    for other in others:
        samples[: len(other)] += other
    samples /= len(chosen)
    samples *= 32768 / _full_scale(samples, name)
    return np.rint(samples, out=samples).clip(-32768, 32767, out=samples).astype(np.int16)


def read_audio(entry: str, rate: int = RATE, seconds: float = math.inf) -> np.ndarray:
    """Decode a path or a wav.scp entry."""
    source = AudioSource.parse(entry)
    with _open(source) as stream:
        return decode(stream, source.location, rate, source.channel, seconds)


@lru_cache(maxsize=2)
def read_recording(entry: str) -> np.ndarray:
    """`read_audio`, for callers that come back to a recording turn after turn. Do not change the samples."""
    return read_audio(entry)


def cut(samples: np.ndarray, utterance: Utterance, rate: float) -> np.ndarray:
    """An utterance's samples, rounded as Kaldi's extract-segments rounds them."""
    end = None if utterance.end is None else int(utterance.end * rate + 0.5)
    return samples[int(utterance.start * rate + 0.5) : end]


def probe(entry: str) -> tuple[str, float]:
    """The wav.scp entry through which Kaldi can read this audio, and its length in seconds."""
    source = AudioSource.parse(entry)
    with _open(source) as stream:
        sound = open_sound(stream)
        if sound is not None and not source.channel:
            seconds, is_plain = sound.frames / sound.samplerate, _is_plain(sound, RATE)
        else:
            tracks, is_plain = tracks_of(stream, source.location), False
            _track_of(tracks, source.channel, source.location)  # refuses a channel that is not there
            seconds = max(sum(len(block) / rate for block, rate in blocks) for _, blocks in tracks)
    if not seconds:
        raise UserError(f"{source.location}: holds no sound; export it again")
    if seconds > MAX_HOURS * 3600:
        raise too_long(source.location)
    return source.location if is_plain and len(source.location.split()) == 1 else source.as_pipe(), seconds


def change_speed(samples: np.ndarray, factor: float) -> np.ndarray:
    """Play faster or slower, pitch and all, as sox's `speed` does."""
    return samples if factor == 1 else soxr.resample(samples.astype(np.float32), factor * RATE, RATE)
