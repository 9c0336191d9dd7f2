"""Print the search that a decoding conf means for a trained recogniser: graph, beam or greedy."""

import argparse
from pathlib import Path

from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.base.config import construct, load_conf
from cogspeech.base.stamps import read_stamp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("conf", type=Path)
    parser.add_argument("asr", type=Path)


def run(args: argparse.Namespace) -> None:
    ctc_weight = (read_stamp(args.asr).conf.get("model_conf") or {}).get("ctc_weight", 0.5)  # ESPnet's default
    print(construct(DecodeConf, load_conf(args.conf), args.conf).search_for(ctc_weight))
