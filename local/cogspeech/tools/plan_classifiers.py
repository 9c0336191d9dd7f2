"""Print a line for each conf and target of stage 7: conf, suffix, overrides, kind of input, target."""

import argparse
import json
import shlex
import sys
from pathlib import Path

from cogspeech.base.config import Conf, load_conf, parse_overrides
from cogspeech.base.errors import UserError
from cogspeech.base.study import Study
from cogspeech.classify import reads

SEPARATOR = "\x1f"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("confs", nargs="*", type=Path)
    parser.add_argument("--overrides", default="")
    parser.add_argument("--glove", default="")
    parser.add_argument("--regress", choices=["true", "false"], default="true")


def share_overrides(paths: list[Path], overrides: str) -> dict[Path, Conf]:
    """Each override goes to the confs that list its key or, where none does, to all."""
    confs, parsed = {path: load_conf(path) for path in paths}, parse_overrides(overrides, "--cls_args")
    listed = {key for conf in confs.values() for key in conf}
    return {path: {k: v for k, v in parsed.items() if k in conf or k not in listed} for path, conf in confs.items()}


def as_arguments(overrides: Conf) -> str:
    return shlex.join(f"--{key}={json.dumps(value, ensure_ascii=False)}" for key, value in sorted(overrides.items()))


def _targets(study: Study, regress: bool) -> list[str]:
    usable = []
    for target in ["label", *study.scores * regress]:
        rows = [row for row in study.recordings if row.get(target)]
        if len({row[target] for row in rows}) > 1 and len({study.fold_of(row["speaker"]) for row in rows}) > 1:
            usable.append(target)
        elif rows:
            log(f"stage 7: '{target}' is passed over: it needs two or more values, in two or more folds")
    return usable


def log(message: str) -> None:
    print(message, file=sys.stderr)


def _glove_file(source: str) -> str:
    if source != "auto":
        return "" if source == "none" else source
    from cogspeech.classify import glove

    try:
        glove.locate(glove.HUB)
    except UserError as error:
        log(f"stage 7: {error}. Embeddings start at random, and the systems' names lack _glove")
        return ""
    return glove.HUB


def run(args: argparse.Namespace) -> None:
    targets, glove = _targets(Study(args.data), args.regress == "true"), _glove_file(args.glove)
    for path, overrides in share_overrides(args.confs, args.overrides).items():
        conf = load_conf(path)
        name = " ".join(f"{key} {value}" for key, value in sorted(overrides.items()))
        if glove and conf.get("embeddings") == "" and "embeddings" not in overrides:
            overrides, name = overrides | {"embeddings": glove}, f"{name} glove".strip()
        for target in targets:
            print(path, name, as_arguments(overrides), reads(conf, path), target, sep=SEPARATOR)
