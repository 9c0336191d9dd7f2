"""What frozen models made of a recording, kept so that folds, seeds, targets and later runs share it."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cogspeech import __version__
from cogspeech.base.files import replacing


@dataclass(frozen=True)
class Store:
    """A file's name is a digest of everything that its content depends on, so none can be stale."""

    directory: Path | None = None
    ngpu: int = 0

    def get(self, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        if self.directory is None:
            return compute()
        digest = hashlib.sha256(f"{__version__} {self.ngpu} {os.environ.get('COGSPEECH_PRECISION')} {key}".encode())
        if (path := self.directory / f"{digest.hexdigest()[:32]}.npy").exists():
            return np.load(path)
        values = compute()
        with replacing(path) as scratch:
            np.save(scratch, values)
        return values
