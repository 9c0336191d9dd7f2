"""Print what a recogniser's confs mean for the stages: its backend, whether it learns, and its search."""

import argparse
from pathlib import Path

from cogspeech.asr import ESPNET, backend_of
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.base.config import construct, load_conf
from cogspeech.base.errors import UserError
from cogspeech.base.stamps import read_stamp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("asr", type=Path, help="an ASR conf, or the directory of a trained recogniser")
    parser.add_argument("decode", type=Path, nargs="?")
    parser.add_argument("--overrides", default="")


def run(args: argparse.Namespace) -> None:
    conf = read_stamp(args.asr).conf if args.asr.is_dir() else load_conf(args.asr, args.overrides)
    backend, search = backend_of(conf, args.asr), "own"
    if args.decode and backend in (ESPNET, "wav2vec2"):
        ctc_weight = (conf.get("model_conf") or {}).get("ctc_weight", 0.5 if backend == ESPNET else 1)
        search = construct(DecodeConf, load_conf(args.decode), args.decode).search_for(ctc_weight)
        if search == "beam" and backend != ESPNET:
            raise UserError(f"{args.decode}: this model has no decoder; use 'search: graph' or 'search: greedy'")
    print(backend, str(backend == ESPNET or bool(conf.get("epochs"))).lower(), search)
