"""Take a work directory for one run: refuse a second run at the same time, and another corpus."""

import argparse
import fcntl
import os
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.stamps import PENDING, STAMP, build_stamp, sources_fingerprint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workdir", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--fd", type=int, required=True, help="the caller's open lock file; it holds until that closes")


def _is_same_path(owner: Path, corpus: Path) -> bool:
    """A folder stands for the corpus.csv in it."""
    folder, table = sorted([owner, corpus], key=lambda path: len(path.parts))
    return owner == corpus or (table.parent == folder and table.stem.lower() == "corpus")


def _has_moved(owner: Path, corpus: Path, data: Path) -> bool:
    """Whether the very files that stage 1 read are now at the new place. Any two studies may have a corpus.csv."""
    if owner.exists() or not (data / STAMP).exists():
        return False
    old, new = (owner.parent, corpus.parent) if corpus.is_file() else (owner, corpus)

    def relocate(path: str) -> str:
        if Path(path) == owner:
            return str(corpus)
        return path if os.path.exists(path) else os.path.normpath(new / os.path.relpath(path, old))

    return sources_fingerprint(data, relocate) == build_stamp(data).sources


def run(args: argparse.Namespace) -> None:
    try:
        fcntl.flock(args.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"{args.workdir}: another run is working here; wait for it, or use another --workdir") from None
    data, corpus = args.workdir / "data", args.corpus.resolve()
    # A stage 1 that failed has left no stamp, but an earlier one's results may be here.
    has_results = any(path.is_dir() for path in (args.workdir / "exp").iterdir())
    if (data / STAMP).exists() or ((data / PENDING).exists() and has_results):
        owner = Path(build_stamp(data).options["corpus"])
        if not _is_same_path(owner, corpus) and not _has_moved(owner, corpus, data):
            raise UserError(
                f"{args.workdir}: belongs to the corpus {owner}; use another --workdir for {args.corpus}, "
                f"or move {data} away if it is the same study"
            )
    for folder in (data, args.workdir / "dump", args.workdir / "exp"):
        if not folder.exists() or all(entry.name == ".workdir" for entry in folder.iterdir()):
            folder.mkdir(exist_ok=True)
            (folder / ".gitignore").write_text("# Patient data stays out of git.\n*\n")
