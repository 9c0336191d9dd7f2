"""Validate, fix, subset or combine Kaldi data directories."""

import argparse
import shutil
from collections import Counter
from pathlib import Path

from cogspeech.base.datadir import TABLES, DataDir, read_consistent, read_data_dir
from cogspeech.base.datadir_checks import OPTIONAL_TABLES, kaldi_faults, keys_of
from cogspeech.base.errors import UserError, raise_all
from cogspeech.base.study import hold_out
from cogspeech.base.tables import read_table, write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("validate", help="list everything that Kaldi would refuse").add_argument("data", type=Path)
    actions.add_parser("fix", help="sort, and drop what is not in every table").add_argument("data", type=Path)
    subset = actions.add_parser("subset", help="copy some of the utterances")
    choice = subset.add_mutually_exclusive_group(required=True)
    choice.add_argument("--utt-list", type=Path)
    choice.add_argument("--spk-list", type=Path)
    choice.add_argument("--first", type=int, metavar="N")
    choice.add_argument("--random", type=int, metavar="N")
    subset.add_argument("data", type=Path)
    subset.add_argument("output", type=Path)
    combine = actions.add_parser("combine", help="join directories; as in Kaldi, the output comes first")
    combine.add_argument("output", type=Path)
    combine.add_argument("sources", type=Path, nargs="+")


def _validate(directory: Path) -> None:
    data, problems = read_consistent(directory)
    raise_all([*problems, *kaldi_faults(directory, data)])
    print(f"{directory}: valid, {len(data.utterances)} utterances")


def _fix(directory: Path) -> None:
    data, problems = read_consistent(directory)
    optional = {name: read_table(directory / name) for name in OPTIONAL_TABLES if (directory / name).exists()}
    if "feats.scp" in optional:
        problems += [f"no features for '{u.id}'" for u in data.utterances if u.id not in optional["feats.scp"]]
        data = data.subset(utterance for utterance in data.utterances if utterance.id in optional["feats.scp"])
    if not data.utterances:
        raise_all([*problems, f"{directory}: no utterance is in every table, so nothing was changed"])
    backup = directory / ".backup" / str(len(list(directory.glob(".backup/*"))) + 1)
    backup.mkdir(parents=True)
    for name in {*TABLES, *optional}:
        if (directory / name).exists():
            shutil.copy2(directory / name, backup)
    data.write(directory)
    keys = keys_of(data)
    for name, table in optional.items():
        kept = keys[OPTIONAL_TABLES[name][0]]
        if kept <= table.keys():
            write_table(directory / name, {key: table[key] for key in kept})
        else:
            print(f"{directory / name}: lacks lines, and is removed; make it again")
            (directory / name).unlink(missing_ok=True)
    print(f"{directory}: kept {len(data.utterances)} utterances, {len(problems)} faults; the old files are in {backup}")


def _subset(args: argparse.Namespace) -> DataDir:
    data = read_data_dir(args.data)
    if args.first is not None:
        return data.subset(data.utterances[: args.first])
    field = "speaker" if args.spk_list else "id"
    names = {getattr(utterance, field) for utterance in data.utterances}
    if args.random is not None:
        wanted = hold_out(names, args.random / len(names))
    elif strangers := sorted((wanted := set(read_table(args.spk_list or args.utt_list))) - names):
        raise UserError(f"{args.spk_list or args.utt_list}: '{strangers[0]}' is not in {args.data}")
    return data.subset(utterance for utterance in data.utterances if getattr(utterance, field) in wanted)


def _combine(sources: list[Path]) -> DataDir:
    parts, combined = [read_data_dir(source) for source in sources], DataDir()
    if len({bool(part.audio) for part in parts}) > 1:
        raise UserError("some of the directories have audio and some have none; Kaldi cannot mix them")
    for source, part in zip(sources, parts, strict=True):
        for recording, entry in part.audio.items():
            if combined.audio.setdefault(recording, entry) != entry:
                raise UserError(
                    f"{source / 'wav.scp'}: '{recording}' is other audio in an earlier directory; rename it"
                )
        combined.utterances += part.utterances
        combined.durations |= part.durations
    if twice := [key for key, count in Counter(u.id for u in combined.utterances).items() if count > 1]:
        raise UserError(f"{len(twice)} utterances, such as '{twice[0]}', are in more than one directory; rename them")
    if combined.durations.keys() != combined.audio.keys():
        combined.durations = {}
    return combined


def run(args: argparse.Namespace) -> None:
    if args.action in ("validate", "fix"):
        (_validate if args.action == "validate" else _fix)(args.data)
        return
    if any((args.output / name).exists() for name in TABLES):
        raise UserError(f"{args.output}: already holds a data directory; name a new one")
    data = _subset(args) if args.action == "subset" else _combine(args.sources)
    if not data.utterances:
        raise UserError("no utterances were chosen")
    data.write(args.output)
    print(f"{args.output}: {len(data.utterances)} utterances")
