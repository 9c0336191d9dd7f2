"""Nested values as JSON, with their arrays beside it as safetensors: loading runs no code."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_json, replacing, write_json

FORMAT = 1
MANIFEST = "model.json"
NOT_PACKED = "NOT_PACKED.txt"


def save(value: Any, path: Path) -> None:
    """A Path is kept as its place below the file's own folder, so that the folder can move."""
    arrays: dict[str, np.ndarray] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays[name := str(len(arrays))] = np.array(item, order="C")
            return {"$array": name}
        if isinstance(item, Path):
            return {"$path": os.path.relpath(item, path.parent)}
        if isinstance(item, dict):
            return {key: plain(inner) for key, inner in item.items()}
        return [plain(inner) for inner in item] if isinstance(item, list | tuple) else item

    described = plain(value)
    with replacing(path.with_suffix(".safetensors")) as scratch:
        save_file(arrays, scratch)
    write_json(path, described)


def load(path: Path) -> Any:
    arrays, root = load_file(path.with_suffix(".safetensors")), path.parent.resolve()

    def whole(item: Any) -> Any:
        if isinstance(item, dict) and "$array" in item:
            return arrays[item["$array"]]
        if isinstance(item, dict) and "$path" in item:
            if not (place := Path(os.path.normpath(root / item["$path"]))).is_relative_to(root) or not place.exists():
                raise UserError(f"{path}: '{item['$path']}' is not in the model's folder; copy the whole folder again")
            return str(place)
        if isinstance(item, dict):
            return {key: whole(inner) for key, inner in item.items()}
        return [whole(inner) for inner in item] if isinstance(item, list) else item

    return whole(read_json(path))
