"""GloVe vectors from a text file (plain or gzipped), from Stanford's zip, or from the model hub."""

import gzip
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from cogspeech.base.errors import UserError

HUB = "hub"


def locate(source: str) -> Path:
    if source != HUB:
        if not Path(source).is_file():
            raise UserError(f"{source}: no such embeddings file")
        return Path(source)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    archive = "stanfordnlp/glove", "glove.6B.zip"
    try:
        return Path(
            cached if isinstance(cached := try_to_load_from_cache(*archive), str) else hf_hub_download(*archive)
        )
    except Exception:  # the hub's client has many kinds of failure, and the mend is the same
        raise UserError(f"could not download {'/'.join(archive)} from the Hugging Face hub; use --glove FILE") from None


def _lines(path: Path, size: int) -> Iterator[bytes]:
    if path.suffix != ".zip":
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
            yield from lines
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".txt") and not name.startswith("__MACOSX")]
        if not (matching := [name for name in names if f".{size}d" in name] or names * (len(names) == 1)):
            raise UserError(f"{path}: holds no file of {size}-dimensional vectors; set embedding_size")
        yield from archive.read(matching[0]).splitlines()


@cache
def _table(source: str, size: int) -> dict[bytes, bytes]:
    """Unparsed, since a corpus needs a few thousand of the 400,000 lines."""
    try:
        pairs = (line.partition(b" ") for line in _lines(locate(source), size))
        return {word: numbers for word, _, numbers in pairs}
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError):
        raise UserError(f"{source}: the archive is damaged; download it again") from None


def vectors(source: str, words: list[str], size: int) -> dict[str, np.ndarray]:
    table = _table(source, size)
    try:
        found = {word: np.array(table[key].split(), np.float32) for word in words if (key := word.encode()) in table}
    except ValueError:
        raise UserError(f"{source}: each line should hold a word and its numbers, separated by spaces") from None
    if wrong := {len(vector) for vector in found.values()} - {size}:
        raise UserError(f"{source}: its vectors have {min(wrong)} numbers; set embedding_size to that")
    if words and not found:
        raise UserError(f"{source}: has none of the corpus's words; use vectors for its language")
    return found
