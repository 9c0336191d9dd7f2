"""Arguments and look-ups that several tools have in common."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cogspeech.base.config import construct
from cogspeech.base.stamps import build_stamp

if TYPE_CHECKING:
    from cogspeech.asr.system import AsrSystem
    from cogspeech.base.study import Study


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--job", type=int, default=1, help="which share of the work to do, from 1")
    parser.add_argument("--jobs", type=int, default=1, help="the number of shares")


def add_split_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", type=int, default=1, help="which cross-fitted model, from 1")
    parser.add_argument("--ngpu", type=int, default=0)


def conf_of[T](kind: type[T], directory: Path) -> T:
    """The conf that a directory's stamp holds, so that a job sees just what the stamp will vouch for."""
    stamp = build_stamp(directory)
    return construct(kind, stamp.conf, stamp.conf_file)


def split_name(groups: dict[str, list[str]], number: int) -> str:
    return list(groups)[number - 1]


def folds_of(directory: Path) -> int:
    """The --asr_folds that a directory was, or is being, built with."""
    return int(build_stamp(directory).options["folds"])


def asr_system(study: "Study", dump: Path, asr: Path, decode: Path, name: str) -> "AsrSystem":
    """One split's recogniser, as stages 2 to 4 left it."""
    from cogspeech.asr.system import AsrSystem

    search, fbank = build_stamp(decode), build_stamp(dump / study.test_sets[0]).conf
    return AsrSystem(
        build_stamp(asr).conf, search.conf, fbank, search.options["search"], study.lang, asr / name, decode / name
    )


def add_channel_argument(parser: argparse.ArgumentParser, meaning: str) -> None:
    meaning += ", from 1; by default all are mixed"
    parser.add_argument("--channel", type=int, default=0, choices=range(1, 65), metavar="N", help=meaning)


def add_speaker_arguments(parser: argparse.ArgumentParser) -> None:
    for option, whose in (("--participant", "the assessed person's"), ("--examiner", "everybody else's")):
        meaning = f"{whose} speaker labels, for transcripts that do not tell; commas between several"
        parser.add_argument(option, default="", metavar="LABELS", help=meaning)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="the folder that stage 8 writes: exp/model")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE_OR_FOLDER")
    add_channel_argument(parser, "the participant's channel")
    add_speaker_arguments(parser)
    parser.add_argument("--ngpu", type=int, default=0, choices=[0, 1])
