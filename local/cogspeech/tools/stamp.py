"""Open or close the build of a directory. `begin` exits with 3 when the directory is up to date.

`option DIR --set KEY` prints an option that the directory was built with.
"""

import argparse
import os
import sys
from pathlib import Path

from cogspeech.base import runs, stamps
from cogspeech.base.errors import UserError

UP_TO_DATE = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["begin", "finish", "option"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--conf", type=Path)
    parser.add_argument("--overrides", default="")
    parser.add_argument("--set", nargs="*", action="extend", default=[], metavar="KEY=VALUE")
    parser.add_argument("--inputs", nargs="*", action="extend", default=[], type=Path)
    parser.add_argument("--path", nargs="*", action="extend", default=[], metavar="NAME=PATH", help="for the jobs")
    parser.add_argument("--precious", action="store_true", help="move old files aside instead of deleting them")
    parser.add_argument("--passed-on", action="store_true", help="keep those outside it, and name no input")


def run(args: argparse.Namespace) -> int:
    directory = args.directory
    if args.action == "finish":
        stamps.finish(directory)
        return 0
    if args.action == "option":
        print(stamps.read_stamp(directory).options[args.set[0]])
        return 0
    runs.visit(directory)
    options = dict(setting.split("=", 1) for setting in args.set)
    wanted = stamps.describe(directory, args.conf, args.overrides, options, args.inputs)
    for name, path in (setting.split("=", 1) for setting in args.path):
        if path:
            wanted.paths.setdefault(name, []).append(stamps.relative(Path(path), directory))
    if args.passed_on:
        wanted = wanted.without_input_names()
    built = (directory / stamps.STAMP).exists()
    reasons = stamps.reasons_to_rebuild(directory, wanted) if built else []
    if built and not reasons:
        stamps.follow_conf_file(directory, wanted)
        return UP_TO_DATE

    stage, first = (int(os.environ.get(name, 0)) for name in ("COGSPEECH_STAGE", "COGSPEECH_FIRST_STAGE"))
    why = ", ".join(reasons[:4]) + (f" and {len(reasons) - 4} more" if len(reasons) > 4 else "")
    if built and stage < first:
        raise UserError(f"{directory} is stale ({why}); run again with --stage {stage}")
    resumed = (directory / stamps.PENDING).exists()
    aside = stamps.begin(directory, wanted, args.precious, args.passed_on)
    action = (
        f"rebuilding {directory}: {why}"
        if built
        else f"{'resuming' if resumed and not aside else 'building'} {directory}"
    )
    below = f" first: --stage {first} needs it" if stage < first else ""
    print(f"{f'stage {stage}: ' if stage else ''}{action}{below}", file=sys.stderr)
    if aside:
        print(f"  the old files are kept in {aside}", file=sys.stderr)
    return 0
