"""Run a command, or an array of them, with logs. The arguments are those of Kaldi's run.pl."""

import argparse
import re
from pathlib import Path

from cogspeech.base import jobs
from cogspeech.base.config import parse_overrides
from cogspeech.base.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=["local", "slurm"], default="local")
    parser.add_argument("--slurm", action="append", default=[], metavar="KEY=VALUE", help="a submitit setting")
    parser.add_argument("--max-jobs-run", type=int, default=0)
    parser.add_argument("--num-threads", type=int, default=0)
    parser.add_argument("--gpu", type=int, default=0)
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="[JOB=1:N] LOG COMMAND...")


def _expand(words: list[str]) -> list[jobs.Job]:
    array = re.fullmatch(r"(\w+)=(\d+):(\d+)", words[0]) if words else None
    if len(words) < 2 + bool(array):
        raise UserError("expected [JOB=1:N] LOG COMMAND...")
    if not array:
        return [jobs.Job(words[1:], Path(words[0]))]
    # Only a whole argument, or a part of a file's name between dots, stands for the number: users' paths may hold JOB.
    placeholder = re.compile(rf"^{array[1]}$|(?<=\.){array[1]}(?=\.\w+$|$)")
    expanded = []
    for number in range(int(array[2]), int(array[3]) + 1):
        log, *command = (placeholder.sub(str(number), word) for word in words[1:])
        expanded.append(jobs.Job(command, Path(log)))
    return expanded


def run(args: argparse.Namespace) -> None:
    if todo := _expand(args.words):
        limits = len(todo), args.max_jobs_run, args.num_threads, args.gpu
        slurm = args.backend == "slurm"
        jobs.run_jobs(
            todo, jobs.Slurm(*limits, parse_overrides(" ".join(args.slurm))) if slurm else jobs.Local(*limits)
        )
