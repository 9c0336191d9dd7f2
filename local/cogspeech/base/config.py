"""Conf files, and the command-line overrides that are merged into them."""

import inspect
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from cogspeech.base.errors import UserError, unknown
from cogspeech.base.files import read_text

type Conf = dict[str, Any]


class _Loader(yaml.SafeLoader):
    """YAML 1.1 takes 1e-3 for a string, 2:00:00 for 7200 and 010 for 8; users mean none of those."""

    def construct_number(self, node: yaml.ScalarNode) -> object:
        if ":" in node.value or re.fullmatch(r"0\d+", node.value):
            return node.value
        return self.construct_yaml_int(node) if node.tag.endswith("int") else self.construct_yaml_float(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_number)
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?[\d.]+[eE][-+]?\d+$"), "-+0123456789.")


def _parse_yaml(text: str, source: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f":{mark.line + 1}" if mark else ""
        raise UserError(f"{source}{line}: mend the YAML: {getattr(error, 'problem', 'unreadable')}") from None


def parse_overrides(text: str, source: object = "arguments") -> Conf:
    """Parse `--key value`, `--key=value`, `key=value` and ESPnet's `--group_conf key=value`."""
    try:
        words = shlex.split(text, comments=True)
    except ValueError as error:
        raise UserError(f"{source}: {error}") from None
    overrides: Conf = {}
    while words:
        key, equals, value = words.pop(0).partition("=")
        if not equals:
            if not key.startswith("--") or not words or words[0].startswith("--"):
                raise UserError(f"{source}: cannot read '{key}'; write --key value")
            value = words.pop(0)
        key = key.removeprefix("--").replace("-", "_")
        if nested := re.fullmatch(r"([\w.]+)=(.*)", value):
            key, value = f"{key}.{nested[1]}", nested[2]
        parsed = _parse_yaml(value, source)
        for part in reversed(key.split(".")):
            parsed = {part: parsed}
        overrides = merge(overrides, parsed)
    return overrides


def merge(conf: Mapping[str, Any], overrides: Mapping[str, Any]) -> Conf:
    merged = dict(conf)
    for key, value in overrides.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge(merged[key], value) if both else value
    return merged


def recipe_root() -> Path:
    package = Path(__file__).resolve().parent.parent
    return package / "recipe" if (package / "recipe").is_dir() else package.parent.parent


def find_conf(name: str) -> Path:
    """A path under conf/ is looked up in the current directory, then in the recipe."""
    return recipe_root() / name if name.startswith("conf/") and not Path(name).exists() else Path(name)


def load_conf(path: Path, overrides: str = "") -> Conf:
    """Read YAML, or Kaldi's `--key=value` lines from a .conf file."""
    text = read_text(path)
    conf = parse_overrides(text, path) if path.suffix == ".conf" else _parse_yaml(text, path) or {}
    if not isinstance(conf, dict):
        raise UserError(f"{path}: expected 'key: value' lines")
    return merge({str(key).replace("-", "_"): value for key, value in conf.items()}, parse_overrides(overrides))


def check_keys(conf: Iterable[str], known: Iterable[str], source: object) -> None:
    known = set(known)
    for key in conf:
        if key not in known:
            raise UserError(f"{source}: {unknown('key', key, known)}")


def construct[T](kind: Callable[..., T], conf: Mapping[str, Any], source: object) -> T:
    """Call `kind(**conf)`, once the keys and the kinds of their values fit its signature."""
    parameters = inspect.signature(kind).parameters
    check_keys(conf, parameters, source)
    kinds: list[tuple[tuple[type, ...], type, str]] = [
        ((bool,), bool, "true or false"),
        ((int,), int, "a whole number"),
        ((int, float), float, "a number"),
        ((str,), str, "text"),
        ((list, tuple), tuple, "a list, such as [1, 2]"),
    ]
    for key, value in conf.items():
        for accepted, default_type, wording in kinds:
            if type(parameters[key].default) is default_type and type(value) not in accepted:
                raise UserError(f"{source}: '{key}' must be {wording}, not {value!r}")
    try:
        return kind(**conf)
    except UserError as error:
        raise UserError(f"{source}: {error}") from None


def check_choice(key: str, value: str, choices: Iterable[str]) -> None:
    if value not in (choices := list(choices)):
        raise UserError(unknown(key, str(value), choices))


def check_positive(settings: object, *keys: str) -> None:
    for key in keys:
        if getattr(settings, key) <= 0:
            raise UserError(f"'{key}' must be above zero")
