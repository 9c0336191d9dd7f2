"""Stage 2: compute one job's features or, with --join, join the jobs' files."""

import argparse
from pathlib import Path

from cogspeech.base.ark import join_shards, write_shard
from cogspeech.base.datadir import read_data_dir
from cogspeech.base.files import write_lines
from cogspeech.base.stamps import SOURCES
from cogspeech.base.tables import read_table
from cogspeech.base.wav_scp import source_files
from cogspeech.features.extract import extract
from cogspeech.features.fbank import Fbank
from cogspeech.tools._shared import add_job_arguments, conf_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--speed", type=float, default=1.0)
    parser.add_argument("--join", action="store_true")
    add_job_arguments(parser)


def run(args: argparse.Namespace) -> None:
    shards = [args.directory / "shards" / f"{job}of{args.jobs}.ark" for job in range(1, args.jobs + 1)]
    if args.join:
        frames = join_shards(shards, args.directory)
        write_lines(args.directory / SOURCES, source_files(read_table(args.data / "wav.scp").values()))
        if empty := sum(not count for count in frames.values()):
            print(f"  {empty} utterances are shorter than one frame ({args.directory / 'utt2num_frames'})")
    elif not shards[args.job - 1].with_suffix(".index").exists():
        fbank = conf_of(Fbank, args.directory)
        write_shard(shards[args.job - 1], extract(read_data_dir(args.data), fbank, args.speed, args.job, args.jobs))
