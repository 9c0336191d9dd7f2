"""Exit with 0 if a conf gives a key a value that is not empty."""

import argparse
from pathlib import Path

from cogspeech.base.config import load_conf


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("conf", type=Path)
    parser.add_argument("key")


def run(args: argparse.Namespace) -> int:
    return int(not load_conf(args.conf).get(args.key))
