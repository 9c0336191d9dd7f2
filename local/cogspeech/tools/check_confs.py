"""Refuse a faulty conf before any stage starts. Confs that have passed are remembered, and not loaded again."""

import argparse
import contextlib
import hashlib
import json
import logging
from pathlib import Path

from cogspeech import __version__
from cogspeech.asr import ESPNET, backend_conf, backend_of
from cogspeech.base.config import Conf, construct, load_conf, merge
from cogspeech.base.files import write_lines
from cogspeech.tools.plan_classifiers import share_overrides


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("memory", type=Path, help="the file that lists the confs that have passed")
    for kind in ("fbank", "asr", "lm", "decode", "punc"):
        parser.add_argument(f"--{kind}", type=Path)
    parser.add_argument("--cls", nargs="*", type=Path, default=[])
    parser.add_argument("--asr-args", default="")
    parser.add_argument("--cls-args", default="")


def _check(kind: str, conf: Conf, path: Path, fbank: Path | None) -> None:
    from cogspeech.asr.decode_conf import DecodeConf
    from cogspeech.asr.lm import LmConf
    from cogspeech.classify import build_estimator
    from cogspeech.features.fbank import Fbank
    from cogspeech.punctuation import build_punctuator

    if kind == "asr" and backend_of(conf, path) != ESPNET:
        backend_conf(conf, path)
    elif kind == "asr" and fbank:
        logging.disable(logging.WARNING)
        with contextlib.redirect_stdout(None), contextlib.redirect_stderr(None):  # ESPnet chatters as it loads
            from cogspeech.asr.task import check_conf

        check_conf(conf, path, construct(Fbank, load_conf(fbank), fbank).size)
    elif kind in ("cls", "punc"):
        (build_estimator if kind == "cls" else build_punctuator)(conf, path)
    elif kind != "asr":
        construct({"fbank": Fbank, "lm": LmConf, "decode": DecodeConf}[kind], conf, path)


def run(args: argparse.Namespace) -> None:
    confs = [
        (kind, load_conf(path, args.asr_args if kind == "asr" else ""), path)
        for kind in ("fbank", "lm", "decode", "punc", "asr")
        if (path := getattr(args, kind))
    ]
    shared = share_overrides(args.cls, args.cls_args)
    confs += [("cls", merge(load_conf(path), overrides), path) for path, overrides in shared.items()]
    passed = args.memory.read_text().split() if args.memory.exists() else []
    for kind, conf, path in confs:
        key = hashlib.sha256(json.dumps([__version__, kind, conf], default=str).encode()).hexdigest()[:16]
        if key not in passed:
            _check(kind, conf, path, args.fbank)
            write_lines(args.memory, passed := [*passed, key])
