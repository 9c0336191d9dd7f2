"""Stage 8: write the model that `cogspeech assess` uses."""

import argparse
import shutil
from pathlib import Path

from cogspeech.assess.card import model_card
from cogspeech.assess.packing import Punctuation, keeps_rare_words, pack, system_name
from cogspeech.assess.storage import NOT_PACKED
from cogspeech.base.files import read_rows, write_lines
from cogspeech.base.privacy import MIN_PEOPLE
from cogspeech.base.progress import Progress, notice
from cogspeech.base.stamps import STAMP, read_stamp
from cogspeech.evaluate.experiment import Experiment
from cogspeech.evaluate.results import SCORES
from cogspeech.report.markdown import markdown
from cogspeech.report.verdicts import judge
from cogspeech.tools._shared import asr_system, folds_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path)
    parser.add_argument("--systems", nargs="+", type=Path, required=True, help="one conf's directories of stage 7")
    parser.add_argument("--controls", nargs="*", type=Path, default=[])
    parser.add_argument("--decode", type=Path, help="stage 4's directory")
    parser.add_argument("--punctuation", type=Path, help="stage 6's directory for that recogniser's words")
    parser.add_argument("--dump", type=Path)
    parser.add_argument("--caveat", default="")
    parser.add_argument("--ngpu", type=int, default=0)


def _corpus_name(root: Path) -> str:
    path = Path(read_stamp(root).options["corpus"])
    return path.parent.name if path.stem.lower() == "corpus" else path.name


def _write_card(args: argparse.Namespace, experiments: list[Experiment]) -> None:
    directories = [*(experiment.directory for experiment in experiments), *args.controls]
    rows = [row | {"dir": str(directory)} for directory in directories for row in read_rows(directory / SCORES)]
    first = experiments[0]
    for row in rows:  # a recogniser's tag is made from its options, paths included
        row["system"] = system_name(first) if row["system"] == first.options["system"] else row["system"]
        row["input"] = row["input"].partition(":")[0]
    corpora = " and ".join(map(_corpus_name, [first.study.root, *first.paths("added")]))
    card = model_card(system_name(first), corpora, first.study, rows, judge(Path(), rows), args.caveat)
    write_lines(args.directory / "README.md", markdown(card))


def run(args: argparse.Namespace) -> None:
    experiments, out = [Experiment(directory, args.ngpu) for directory in args.systems], args.directory
    study, confs = experiments[0].study, [experiments[0].stamp.conf]
    for part in out.iterdir():  # of an interrupted try
        if part.is_dir() and part.name != "log":
            shutil.rmtree(part)
    recogniser = punctuation = None
    if args.decode:  # the first cross-fitted models: their errors are like those that the classifier learned from
        asr = args.decode.parent
        recogniser = asr_system(study, args.dump, asr, args.decode, next(iter(study.groups(folds_of(asr)))))
        confs += [
            read_stamp(at).conf
            for name in read_stamp(args.decode).inputs
            if ((at := args.decode / name) / STAMP).exists()
        ]
        if recogniser.backend == "import":
            notice("imported hypotheses come with no recogniser, so the model cannot transcribe")
            recogniser, experiments = None, [each for each in experiments if not each.source.is_recognised]
    if recogniser and args.punctuation:
        name = next(iter(study.groups(folds_of(args.punctuation.parent))))
        punctuation = Punctuation(args.punctuation.parent / name, args.punctuation / name)
        confs.append(punctuation.conf)
    if not experiments or any(map(keeps_rare_words, confs)):
        reason = (
            f"a conf's min_people is below {MIN_PEOPLE}, so it may hold names"
            if experiments
            else "it has no recogniser"
        )
        notice(f"no model is packed: {reason}")
        write_lines(out / NOT_PACKED, [reason])
        return
    progress = Progress(1)
    for share in pack(experiments, recogniser, punctuation, args.caveat, out):
        progress.update(share)
    _write_card(args, experiments)
