"""Stamps record what a directory was built from, so that nothing is stale and nothing is rebuilt in vain."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from cogspeech.base.config import Conf, find_conf, load_conf
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_json, read_text, write_json

STAMP = "stamp.json"
PENDING = "stamp.pending.json"  # the stamp of an unfinished build, which the same command resumes
SOURCES = "sources.txt"  # outside files that a build read, such as audio; their sizes and times are watched
REPLACED = ".replaced"
FORMAT = 1
_HASHED_BYTES = 64 * 2**20


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def size_and_time(path: str | Path) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    return f"{status.st_size} bytes at {status.st_mtime_ns}"


@cache
def _content_digest(path: Path, version: str) -> str:
    return _digest(path.read_bytes())


def fingerprint(path: Path) -> str:
    """Of a small file its content, of a large one its size and time, of a stamped directory its stamp."""
    if (path / STAMP).is_file():
        return read_stamp(path).identity()
    if path.is_dir():
        return _digest(repr([(file.name, size_and_time(file)) for file in sorted(path.iterdir())]).encode())
    if path.is_file() and path.stat().st_size <= _HASHED_BYTES:
        return _content_digest(path, size_and_time(path))
    return size_and_time(path)


def sources_fingerprint(directory: Path, relocate: Callable[[str], str] = str) -> str:
    """Of the outside files that a build read; `relocate` says where each is now."""
    if not (directory / SOURCES).exists():
        return ""
    paths = map(relocate, read_text(directory / SOURCES).splitlines())
    return _digest("\n".join(map(size_and_time, paths)).encode())


@dataclass
class Stamp:
    conf: Conf = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)  # by path from the stamped directory, so work can move
    sources: str = ""
    conf_file: str = ""
    conf_overrides: str = ""
    paths: dict[str, list[str]] = field(default_factory=dict)  # where jobs find each input, from this directory
    outputs: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT

    def identity(self) -> str:
        return _digest(json.dumps([self.conf, self.options, self.inputs, self.sources], sort_keys=True).encode())

    def without_input_names(self) -> "Stamp":
        """For a directory that goes to other people: a system's name can hold part of a path among its options."""
        inputs = _digest(json.dumps(self.inputs, sort_keys=True).encode())
        return replace(self, options=self.options | {"systems": inputs}, inputs={})

    def changes_since(self, old: "Stamp") -> list[str]:
        return [
            *(f"conf key {key}" for key in _differing(old.conf, self.conf)),
            *(f"option {key}" for key in _differing(old.options, self.options)),
            *(key.replace("../", "") for key in _differing(old.inputs, self.inputs)),
        ]


def _differing(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from (f"{key}.{inner}" for inner in _differing(old[key], new[key]))
        elif old.get(key, ...) != new.get(key, ...):
            yield key


def read_stamp(directory: Path, name: str = STAMP) -> Stamp:
    try:
        fields = read_json(directory / name)
        if fields["format"] > FORMAT:
            raise UserError(f"{directory} was written by a later cogspeech; upgrade to use it")
        return Stamp(**fields)
    except (ValueError, TypeError, KeyError):
        raise UserError(f"{directory / name} is damaged; move {directory} away to have it rebuilt") from None


def build_stamp(directory: Path) -> Stamp:
    """The conf and options of the build that is under way, or has finished, in `directory`."""
    return read_stamp(directory, PENDING if (directory / PENDING).exists() else STAMP)


def _load(conf_file: str | Path, overrides: str) -> Conf:
    return json.loads(json.dumps(load_conf(Path(conf_file), overrides), default=str))


def _conf_files(conf: Conf) -> Iterator[Path]:
    """Local files and folders that a conf names, such as embeddings or an ARPA file."""
    for value in conf.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from _conf_files(item)
            elif isinstance(item, str) and ("/" in item or "." in item):
                path = find_conf(item.split(":")[0])  # ESPnet's init_param names keys after a colon
                yield from [path.absolute()] * (item[0] != ":" and os.path.exists(path))


def relative(path: Path, directory: Path) -> str:
    return os.path.relpath(path.resolve(), directory.resolve())


def describe(
    directory: Path, conf_file: Path | None, overrides: str, options: dict[str, str], inputs: list[Path]
) -> Stamp:
    """The stamp that a build from these things would get."""
    conf = _load(conf_file, overrides) if conf_file else {}
    prints = {relative(path, directory): fingerprint(path) for path in inputs}
    prints |= {str(path): fingerprint(path) for path in _conf_files(conf)}
    return Stamp(conf, options, prints, "", str(conf_file.absolute()) if conf_file else "", overrides)


def reasons_to_rebuild(directory: Path, wanted: Stamp) -> list[str]:
    old = read_stamp(directory)
    return [f"{change} changed" for change in wanted.changes_since(old)] or damage(directory, old)


def damage(directory: Path, stamp: Stamp) -> list[str]:
    """What has happened to a directory's outputs, or to the outside files behind them."""
    missing = [f"{name} is missing" for name in stamp.outputs if not (directory / name).exists()]
    changed = not missing and stamp.sources != sources_fingerprint(directory)
    return [f"a file listed in {directory / SOURCES} changed"] if changed else missing


@cache
def is_current(directory: Path) -> bool:
    """Whether a directory, and everything that it was built from, still matches its stamp."""
    stamp = read_stamp(directory)
    if os.path.isfile(stamp.conf_file) and _load(stamp.conf_file, stamp.conf_overrides) != stamp.conf:
        return False
    for name, expected in stamp.inputs.items():
        path = (directory / name).resolve()
        if fingerprint(path) != expected:
            return False
        owner = next((folder for folder in (path, path.parent, path.parent.parent) if (folder / STAMP).exists()), None)
        if owner and owner != directory.resolve() and not is_current(owner):
            return False
    return True


def _is_stamped(directory: Path) -> bool:
    return (directory / STAMP).exists() or (directory / PENDING).exists()


def _own_files(directory: Path) -> Iterator[Path]:
    """The files below a directory, less those that belong to another stamp."""
    for folder, subfolders, files in directory.walk():
        subfolders[:] = [name for name in subfolders if name != REPLACED and not _is_stamped(folder / name)]
        yield from (folder / name for name in files if name not in (STAMP, PENDING, ".gitignore"))


def next_aside(directory: Path) -> Path:
    """A new folder under the directory's .replaced/, where the user may have deleted some."""
    taken = [int(path.name) for path in (directory / REPLACED).glob("*") if path.name.isdecimal()]
    return directory / REPLACED / str(max(taken, default=0) + 1)


def _clear(directory: Path, precious: bool, aside: Path) -> Path | None:
    """Empty a directory. Checkpoints, and what was edited or added by hand, move aside: returns where to."""
    finished = (directory / STAMP).exists()
    outputs = read_stamp(directory).outputs if finished else {}
    for path in list(_own_files(directory)):
        name = path.relative_to(directory)
        if precious or (finished and "log" not in name.parts and outputs.get(str(name)) != fingerprint(path)):
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside / name)
        else:
            path.unlink()
    if finished and aside.exists():
        shutil.copy(directory / STAMP, aside / "stamp.replaced.json")
    for folder, _, _ in directory.walk(top_down=False):
        if folder != directory and not any(folder.iterdir()):
            folder.rmdir()
    return aside if aside.exists() else None


def begin(directory: Path, wanted: Stamp, precious: bool, is_passed_on: bool = False) -> Path | None:
    """Start a build, or resume an unfinished one from the same inputs. Returns where old files went, if any did.

    A directory that `is_passed_on` to other people may hold nothing old, so that goes to its parent's .replaced/.
    """
    unfinished = (directory / PENDING).exists() and not (directory / STAMP).exists()
    if unfinished and not wanted.changes_since(read_stamp(directory, PENDING)):
        return None
    if not _is_stamped(directory) and any(".part." not in file.name for file in _own_files(directory)):
        raise UserError(f"{directory} holds files that this recipe did not write; move them, or use another --workdir")
    aside = next_aside(directory.parent) / directory.name if is_passed_on else next_aside(directory)
    if is_passed_on and (directory / REPLACED).exists():
        aside.mkdir(parents=True)
        (directory / REPLACED).rename(aside / REPLACED)
    kept = _clear(directory, precious, aside)
    write_json(directory / PENDING, asdict(wanted))
    (directory / STAMP).unlink(missing_ok=True)
    return kept


def finish(directory: Path) -> None:
    stamp = read_stamp(directory, PENDING)
    stamp.sources = sources_fingerprint(directory)
    for path in sorted(_own_files(directory)):
        name = path.relative_to(directory)
        if ".part." in path.name:  # left by a killed job
            path.unlink()
        elif "log" not in name.parts:
            stamp.outputs[str(name)] = fingerprint(path)
    write_json(directory / PENDING, asdict(stamp))
    (directory / PENDING).replace(directory / STAMP)


def follow_conf_file(directory: Path, wanted: Stamp) -> None:
    """The same settings may now come from another file, which is then the one to watch."""
    stamp = read_stamp(directory)
    if (stamp.conf_file, stamp.conf_overrides) != (wanted.conf_file, wanted.conf_overrides):
        stamp.conf_file, stamp.conf_overrides = wanted.conf_file, wanted.conf_overrides
        write_json(directory / STAMP, asdict(stamp))
