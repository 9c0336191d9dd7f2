"""Take a work directory for one run: refuse a second run at the same time, and another corpus."""

import argparse
import fcntl
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.stamps import STAMP, read_stamp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workdir", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--fd", type=int, required=True, help="the caller's open lock file; it holds until that closes")


def run(args: argparse.Namespace) -> None:
    try:
        fcntl.flock(args.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"{args.workdir}: another run is working here; wait for it, or use another --workdir") from None
    data, corpus = args.workdir / "data", args.corpus.resolve()
    if (data / STAMP).exists():
        owner = Path(read_stamp(data).options["corpus"])
        moved = not owner.exists() and owner.name == corpus.name
        same_table = corpus.parent == owner or owner.parent == corpus
        if owner != corpus and not moved and not (same_table and "corpus" in (owner.stem, corpus.stem)):
            raise UserError(f"{args.workdir}: belongs to the corpus {owner}; use another --workdir for {args.corpus}")
    for folder in (data, args.workdir / "dump", args.workdir / "exp"):
        if not folder.exists() or all(entry.name == ".workdir" for entry in folder.iterdir()):
            folder.mkdir(exist_ok=True)
            (folder / ".gitignore").write_text("# Patient data stays out of git.\n*\n")
