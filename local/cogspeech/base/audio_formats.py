"""Decoding audio by its content, whole, and on its container's clock.

libsndfile is the faster, but it stops where a header tells it to. So it gets the files whose header accounts for
all of their bytes, and FFmpeg the rest.
"""

import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import soundfile

from cogspeech.base.errors import UserError

MAX_HOURS = 4
type Blocks = Iterator[tuple[np.ndarray, int]]  # (frames, channels) floats, each with its sample rate

_BLOCK = 2**18  # frames
_CLOCK_JITTER = 0.05  # seconds; a longer jump in the time stamps is a gap in the sound
_MOST_BAD_PACKETS = 0.02  # the tags inside joined MP3s are a few; more is damage
_FLAC_START = b"fLaC\0\0\0\x22"
_TAG_BYTES = 512  # what may follow an MP3's last frame


def too_long(name: object) -> UserError:
    return UserError(f"{name}: longer than the limit of {MAX_HOURS} hours; split it")


def _joined(name: object) -> UserError:
    return UserError(f"{name}: is several files end to end; join them in an audio editor instead")


def _bytes_at(stream: BinaryIO, position: int, count: int) -> bytes:
    stream.seek(max(0, position))
    return stream.read(count)


def _wav_is_closed(stream: BinaryIO, size: int) -> bool:
    """A recorder that crashed, or a pipe, leaves sound beyond the length in the header."""
    position = 12
    while position + 8 <= size:
        header = _bytes_at(stream, position, 8)
        length = int.from_bytes(header[4:], "little")
        position += 8 + length + length % 2
        if header[:4] == b"data":
            following = _bytes_at(stream, position, 8)
            is_chunk = re.match(rb"(?!RIFF)[\w ]{4}", following) and int.from_bytes(following[4:], "little") < size
            return bool(len(following) < 8 or is_chunk or following.startswith((b"ID3", b"TAG")))
    return True


def _ogg_is_one_stream(stream: BinaryIO, size: int) -> bool:
    """Joined Ogg files differ in the serial number of their pages."""
    tail = _bytes_at(stream, size - 2**16, 2**16)
    last_page = tail.rfind(b"OggS\0")
    return tail[last_page + 14 : last_page + 18] == _bytes_at(stream, 14, 4)


def _mp3_states_its_size(stream: BinaryIO, size: int) -> bool:
    """Without a Xing header that covers the whole file, libsndfile guesses the length."""
    tag, first_frame = _bytes_at(stream, 0, 10), 0
    if tag.startswith(b"ID3"):
        first_frame = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:])))
    xing = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", _bytes_at(stream, first_frame, 64), re.DOTALL)
    return bool(xing and abs(size - first_frame - int.from_bytes(xing[1])) <= _TAG_BYTES)


def _header_is_whole(stream: BinaryIO) -> bool:
    size, magic = stream.seek(0, os.SEEK_END), _bytes_at(stream, 0, 4)
    if magic == b"RIFF":
        return _wav_is_closed(stream, size)
    if magic == b"OggS":
        return _ogg_is_one_stream(stream, size)
    if magic.startswith((b"ID3", b"\xff")):
        return _mp3_states_its_size(stream, size)
    return True


class _Sequential(soundfile.SoundFile):
    def seekable(self) -> bool:
        """soundfile otherwise seeks after every read, which restarts a lossy decoder in mid-stream."""
        return False


def open_sound(stream: BinaryIO) -> soundfile.SoundFile | None:
    """The audio as libsndfile reads it; None where that would be wrong, or where it cannot."""
    if not _header_is_whole(stream):
        return None
    stream.seek(0)
    try:
        sound = _Sequential(stream)
    except soundfile.LibsndfileError:
        return None
    return sound if 0 < sound.frames < 2**40 else None  # a streamed FLAC states no length


def _sound_blocks(sound: soundfile.SoundFile, stream: BinaryIO, name: object) -> Blocks:
    try:
        while len(block := sound.read(min(_BLOCK, sound.frames), dtype="float32", always_2d=True)):
            yield block, sound.samplerate
    except soundfile.LibsndfileError as error:
        raise UserError(f"{name}: not readable as audio ({error.error_string}); export it again") from None
    if sound.format == "FLAC" and _FLAC_START in _bytes_at(stream, max(1, stream.tell() - 2**16), 2**17):
        raise _joined(name)


def _frames(container: Any, track: Any, name: object) -> Iterator[Any]:
    import av

    packets = bad = 0
    for packet in container.demux(track):
        packets += 1
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            bad += 1
    if bad > max(2, _MOST_BAD_PACKETS * packets):
        raise UserError(f"{name}: {bad} of its {packets} audio packets are damaged; export it again")


def _on_the_clock(frames: Iterator[Any], origin: float | None, name: object) -> Blocks:
    """In the first frame's rate and channels, with silence wherever the container has no sound."""
    import av

    if (first := next(frames, None)) is None:
        return
    rate, layout = first.sample_rate, first.layout

    def converter_for_new_shape() -> Any:
        return av.AudioResampler("flt", layout, rate, frame_size=_BLOCK)

    def converted(frame: Any) -> Blocks:
        """None flushes the converter."""
        return ((block.to_ndarray().reshape(-1, layout.nb_channels), rate) for block in converter.resample(frame))

    converter, shape, clock = converter_for_new_shape(), None, 0.0
    for frame in chain([first], frames):
        gap = 0.0 if frame.time is None or origin is None else frame.time - origin - clock
        silent = round(gap * rate) if gap > _CLOCK_JITTER or (gap > 0 and frame is first) else 0
        clock += silent / rate + frame.samples / frame.sample_rate
        if clock > MAX_HOURS * 3600:
            raise too_long(name)
        previous, shape = shape, (frame.format.name, frame.layout.name, frame.sample_rate)
        if previous and (silent or shape != previous):
            yield from converted(None)
            converter = converter_for_new_shape()
        for done in range(0, silent, _BLOCK):
            yield np.zeros((min(_BLOCK, silent - done), layout.nb_channels), np.float32), rate
        yield from converted(frame)
    yield from converted(None)


def _is_joined(stream: BinaryIO) -> bool:
    """Whether a second file of the same kind follows the first, in a format that is read only to the first's end."""
    start, size = _bytes_at(stream, 0, 44), stream.seek(0, os.SEEK_END)
    if start.startswith(b"RIFF"):  # two WAVs of one rate and width are read through
        second = _bytes_at(stream, 8 + int.from_bytes(start[4:8], "little"), 44)
        return second.startswith(b"RIFF") and second[8:36] != start[8:36]
    if start.startswith(b"FORM"):
        return _bytes_at(stream, 8 + int.from_bytes(start[4:8]), 4) == b"FORM"
    position = 0
    while start[4:8] == b"ftyp" and (length := int.from_bytes(_bytes_at(stream, position, 4))) >= 8:
        position += length
        if position < size and _bytes_at(stream, position + 4, 4) == b"ftyp":
            return True
    return False


def _open_container(stream: BinaryIO) -> Any:
    import av

    # A playlist may not make FFmpeg open other files, or the network.
    options = {"protocol_whitelist": "none"}
    if _bytes_at(stream, 0, 4) == b"RIFF" and not _header_is_whole(stream):
        options["ignore_length"] = "1"
    stream.seek(0)
    return av.open(stream, "r", container_options=options)


def _track_blocks(stream: BinaryIO, index: int, name: object) -> Blocks:
    import av

    try:
        with _open_container(stream) as container:
            is_bare = container.format.name in ("mp3", "aac")  # such a stream's times are only counted up
            origin = None if is_bare else (container.start_time or 0) / av.time_base
            yield from _on_the_clock(_frames(container, container.streams[index], name), origin, name)
    except av.FFmpegError as error:
        raise UserError(f"{name}: not readable as audio ({error.strerror}); export it again") from None


def tracks_of(stream: BinaryIO, name: object) -> list[tuple[int, Blocks]]:
    """Each sound track's number of channels, and its samples. Read one track to its end before the next."""
    if _is_joined(stream):
        raise _joined(name)
    if (sound := open_sound(stream)) is not None:
        return [(sound.channels, _sound_blocks(sound, stream, name))]
    import av

    try:
        with _open_container(stream) as container:
            found = [
                (track.codec_context.channels, track.index) for track in container.streams.audio if track.codec_context
            ]
    except (av.FFmpegError, OSError) as error:
        raise UserError(f"{name}: not readable as audio ({error.strerror}); export it again") from None
    if not found:
        raise UserError(f"{name}: has no sound track; export it again")
    return [(channels, _track_blocks(stream, index, name)) for channels, index in found]
