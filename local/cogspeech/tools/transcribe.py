"""Transcribe recordings with a packed model's recogniser. The exit status is 1 if any could not be read."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cogspeech.base.errors import UserError
from cogspeech.tools._shared import add_model_arguments

if TYPE_CHECKING:
    from cogspeech.assess import Model
    from cogspeech.assess.pairing import Files

_SUFFIXES = {"text": ".txt", "ctm": ".ctm", "chat": ".cha"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--format", choices=list(_SUFFIXES), default="text")
    parser.add_argument("--output", type=Path, metavar="FOLDER", help="a new file a recording, not standard output")


def _lines(model: "Model", files: "Files", args: argparse.Namespace) -> Iterable[str]:
    from cogspeech.assess.transcript import chat_lines, sentences_with_times
    from cogspeech.assess.visits import Given, read_visit
    from cogspeech.base.ctm import ctm_lines

    visit = read_visit(files, model.lang, Given(args.channel, args.participant, args.examiner))
    tokens, words = model.recognise(visit)
    sentences, name = sentences_with_times(tokens, None, words, []), "_".join(files.name.split())
    if args.format == "ctm":
        return ctm_lines({name: words})
    if args.format == "chat":
        return chat_lines(files.sounds[0].stem, model.lang, sentences)
    texts = [sentence.text for sentence in sentences]
    return texts if args.output else [" ".join([name, *texts])]


def run(args: argparse.Namespace) -> int:
    from cogspeech.assess import Model
    from cogspeech.assess.pairing import pair_files
    from cogspeech.base.files import write_lines

    model, failed = Model(args.model, args.ngpu), False
    if not (recordings := [files for files in pair_files(args.files) if files.sounds]):
        raise UserError(f"{args.files[0]}: no audio to transcribe")
    for files in recordings:
        try:
            path = args.output and args.output / (files.name.strip("/").replace("/", "_") + _SUFFIXES[args.format])
            if path and path.exists():  # it may have been corrected by hand
                raise UserError(f"{path} exists; remove it, or choose another --output")
            lines = _lines(model, files, args)
            if path:
                write_lines(path, lines)
            else:
                sys.stdout.writelines(f"{line}\n" for line in lines)
        except UserError as error:
            print(f"error: {error}", file=sys.stderr)
            failed = True
    return int(failed)
