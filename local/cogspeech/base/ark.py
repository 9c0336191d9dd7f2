"""Kaldi ark/scp files, through kaldiio."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import kaldiio
import numpy as np

from cogspeech.base.errors import UserError
from cogspeech.base.files import replacing
from cogspeech.base.tables import read_table, write_table


def write_shard(ark: Path, matrices: Iterable[tuple[str, np.ndarray]]) -> None:
    """Write an ark and, last, an index of each matrix's offset and row count."""
    index = {}
    with replacing(ark) as scratch, scratch.open("wb") as stream:
        for key, matrix in matrices:
            index[key] = f"{stream.tell() + len(key.encode()) + 1} {len(matrix)}"
            kaldiio.save_ark(stream, {key: matrix if len(matrix) else np.zeros((0, 0), np.float32)})
    write_table(ark.with_suffix(".index"), index)


def join_shards(shards: list[Path], directory: Path) -> dict[str, int]:
    """Join shards as feats.ark, feats.scp and utt2num_frames. Returns the frame counts."""
    ark = directory.absolute() / "feats.ark"
    scp, frames, before = {}, {}, 0
    for shard in shards:
        for key, entry in read_table(shard.with_suffix(".index")).items():
            offset, frames[key] = map(int, entry.split())
            scp[key] = f"{ark}:{before + offset}"
        before += shard.stat().st_size
    shards[0].with_suffix(".index").unlink()  # the first shard becomes the whole, and so counts as done no longer
    with shards[0].replace(ark).open("ab") as joined:
        for shard in shards[1:]:
            with shard.open("rb") as stream:
                shutil.copyfileobj(stream, joined, 2**20)
    write_table(directory / "utt2num_frames", frames)
    write_table(directory / "feats.scp", scp)
    return frames


def audio_bytes(ark: Path, offset: int) -> bytes:
    """The audio file that is stored at this place: by Kaldi's wav-copy, or in another format by ESPnet."""
    with ark.open("rb") as stream:
        stream.seek(offset)
        header = stream.read(8)
        if header.startswith(b"RIFF"):
            return header + stream.read(int.from_bytes(header[4:], "little"))
        if header.startswith(b"AUDIO") and len(header) == 8:
            stream.seek(offset + 6)
            return stream.read(int.from_bytes(stream.read(header[5]), "little"))
    raise UserError(f"{ark}:{offset}: no audio starts here; write wav.scp again with the archive")


class Features:
    """The matrices of one feature directory, by utterance. It works wherever the directory has been moved."""

    def __init__(self, directory: Path) -> None:
        self.ark = directory.absolute() / "feats.ark"
        self.offsets = {key: int(at.rpartition(":")[2]) for key, at in read_table(directory / "feats.scp").items()}
        self.frames = {key: int(count) for key, count in read_table(directory / "utt2num_frames").items()}

    def __getitem__(self, key: str) -> np.ndarray:
        with self.ark.open("rb") as stream:
            stream.seek(self.offsets[key])
            return np.array(kaldiio.matio.read_matrix_or_vector(stream))
