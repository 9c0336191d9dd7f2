"""Score new recordings with a packed model. The exit status is 1 if any was refused.

Audio, a transcript and a table of turn times belong together when their names match, as visit.wav and visit.cha.
"""

import argparse
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.tools._shared import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="a row a recording")
    parser.add_argument("--json", type=Path, metavar="FILE", help="everything, with the transcripts")
    parser.add_argument("--html", type=Path, metavar="FILE", help="one page, with the transcripts and the audio")
    for fact in ("age", "education"):
        parser.add_argument(f"--{fact}", type=float, metavar="YEARS", help="for a model that adjusts for it")


def run(args: argparse.Namespace) -> int:
    from dataclasses import asdict

    from cogspeech.assess import Model, outputs
    from cogspeech.assess.assessment import DISCLAIMER
    from cogspeech.assess.pairing import pair_files
    from cogspeech.assess.visits import Given
    from cogspeech.base.files import write_json, write_rows, write_text

    model, recordings = Model(args.model, args.ngpu), pair_files(args.files)
    for files in recordings:  # an earlier run may have left its table among the recordings
        files.paths = [
            p for p in files.paths if not (p.suffix.lower() == ".csv" and p.is_file() and outputs.is_our_table(p))
        ]
    recordings = [files for files in recordings if files.paths]
    read = {path.resolve() for files in recordings for path in files.paths}
    written = list(filter(None, (args.csv, args.json, args.html)))
    if len({path.resolve() for path in written}) < len(written):
        raise UserError(f"{written[-1]}: is named for two outputs; give each its own file")
    for output in written:
        if output.resolve() in read or output.is_dir() or output.resolve().is_relative_to(args.model.resolve()):
            raise UserError(f"{output}: is a folder, an input or part of the model; name a new file")
        outputs.check_replaceable(output)
    given = Given(args.channel, args.participant, args.examiner, {"age": args.age, "education": args.education})
    results = []
    for files in recordings:
        results.append(result := model.try_files(files, given))
        print(*result.summary(), sep="\n", flush=True)
    cautions = list(filter(None, [DISCLAIMER, model.manifest["caveat"]]))
    print(*cautions, sep="\n")
    if args.csv:
        rows = [result.row() for result in results]
        columns = dict.fromkeys([*model.columns(), *(column for row in rows for column in row)])
        if kept := outputs.keep_if_it_has_more(args.csv, columns, [result.recording for result in results]):
            print(f"{args.csv} had other rows or columns, and is kept as {kept}")
        write_rows(args.csv, list(columns), rows, delimiter=",")
    if args.json:
        described = [asdict(result) for result in results]
        write_json(args.json, {"system": model.manifest["system"], "cautions": cautions, "recordings": described})
    if args.html:
        from cogspeech.assess.page import assessment_page

        write_text(args.html, assessment_page(list(zip(recordings, results, strict=True)), cautions))
    return int(any(result.refused for result in results))
