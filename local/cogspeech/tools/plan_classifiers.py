"""Print a line for each run of stage 7: conf, name suffix, overrides, kind of system, input, target."""

import argparse
import json
import shlex
import sys
from functools import cache
from pathlib import Path

from cogspeech.base.config import Conf, load_conf, merge, parse_overrides
from cogspeech.base.errors import UserError
from cogspeech.base.study import Study
from cogspeech.classify import ENCODER, reads
from cogspeech.classify.datasets import FACTS, LABEL, Source, examiner_turns, load_dataset
from cogspeech.classify.views import AUDIO, EXAMINER, TEXT
from cogspeech.evaluate.folds import Task

SEPARATOR = "\x1f"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("confs", nargs="*", type=Path)
    parser.add_argument("--controls", nargs="*", type=Path, default=[])
    parser.add_argument("--inputs", nargs="*", default=[], help="those on offer: manual, manual_punc, asr:TAG, audio")
    parser.add_argument("--overrides", default="")
    parser.add_argument("--glove", default="")
    parser.add_argument("--regress", choices=["true", "false"], default="true")
    parser.add_argument("--encoders", default="", help="the trained recognisers, if there are any")


def share_overrides(paths: list[Path], overrides: str) -> dict[Path, Conf]:
    """Each override goes to the confs that list its key or, where none does, to all."""
    confs, parsed = {path: load_conf(path) for path in paths}, parse_overrides(overrides, "--cls_args")
    listed = {key for conf in confs.values() for key in conf}
    return {path: {k: v for k, v in parsed.items() if k in conf or k not in listed} for path, conf in confs.items()}


def as_arguments(overrides: Conf) -> str:
    return shlex.join(f"--{key}={json.dumps(value, ensure_ascii=False)}" for key, value in sorted(overrides.items()))


def log(message: str) -> None:
    print(f"stage 7: {message}", file=sys.stderr)


def _glove_file(source: str) -> str:
    if source != "auto":
        return "" if source == "none" else source
    from cogspeech.classify import glove

    try:
        glove.locate(glove.HUB)
    except UserError as error:
        log(f"{error}. Embeddings start at random, and the systems' names lack _glove")
        return ""
    return glove.HUB


def _inputs(needs: set[str], offered: list[str], study: Study) -> list[str]:
    texts, audio = [name for name in offered if name != AUDIO], [AUDIO] * (AUDIO in offered)
    if needs >= {TEXT, AUDIO}:
        fused = [f"audio+{name}" for name in texts if audio and name != "manual_punc"]
        return ["manual"] * ("manual" in texts) + (fused or audio)
    if needs & {TEXT, AUDIO}:
        return texts if TEXT in needs else audio
    if EXAMINER in needs:
        return ["examiner"] * any(turn.tokens for turns in examiner_turns(study).values() for turn in turns)
    return ["demographics"] * any(row[fact] for row in study.recordings for fact in FACTS) if needs else ["none"]


@cache
def _is_viable(study: Study, input_name: str, target: str) -> bool:
    """Whether every fold has something to learn from. Recognised words exist wherever audio does."""
    dataset = load_dataset(study, target, Source(input_name))
    try:
        task = Task.of(study, target, dataset, [])
        for fold in task.test_folds:
            task.split(fold)
    except UserError:
        log(f"'{target}' from the input '{input_name}' is passed over: too few people have both, or too few values")
        return False
    return True


def run(args: argparse.Namespace) -> None:
    study, glove = Study(args.data), _glove_file(args.glove)
    columns = [LABEL, *study.scores * (args.regress == "true")]
    targets = [target for target in columns if any(row.get(target) for row in study.recordings)]
    systems = share_overrides(args.confs, args.overrides)
    controls: dict[Path, Conf] = {path: {} for path in args.controls if path not in systems}
    for path, overrides in (systems | controls).items():
        conf, is_control = merge(load_conf(path), overrides), path not in systems
        name, needs = " ".join(f"{key} {value}" for key, value in sorted(overrides.items())), reads(conf, path)
        if glove and conf.get("embeddings") == "" and "embeddings" not in overrides:
            overrides, name = overrides | {"embeddings": glove}, f"{name} glove".strip()
        if (conf.get("adjust_for") or "demographics" in conf.get("views", {})) and not is_control:
            name = name if "adjusted" in path.stem + name else f"{name} adjusted".strip()
        inputs = _inputs(needs, args.inputs, study)[: 1 if is_control else None]
        if inputs and ENCODER in needs and not args.encoders:
            raise UserError(
                f"{path}: needs a recogniser that stage 3 trains; give an --asr_config such as asr_las_small"
            )
        if not inputs and not is_control:
            log(f"{path.stem} is passed over, for lack of its input ({' or '.join(sorted(needs - {ENCODER}))})")
        kind = "control" if is_control else ENCODER if ENCODER in needs else "system"
        for target in targets:
            for input_name in (each for each in inputs if _is_viable(study, each, target)):
                print(path, name, as_arguments(overrides), kind, input_name, target, sep=SEPARATOR)
