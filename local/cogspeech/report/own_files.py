"""The report's files in exp/ are rewritten only if they are still as the recipe wrote them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cogspeech.base.files import read_json, write_json
from cogspeech.base.stamps import fingerprint, next_aside

_WRITTEN = ".written"


def _written(exp: Path) -> dict[str, str]:
    return read_json(exp / _WRITTEN) if (exp / _WRITTEN).exists() else {}


def is_ours(exp: Path, name: str) -> bool:
    return _written(exp).get(name) == fingerprint(exp / name)


@contextmanager
def rewriting(exp: Path, *patterns: str) -> Iterator[None]:
    """Clear the files that match, for the block to write anew. A user's own, or one that they edited, moves aside."""
    aside = next_aside(exp)
    for path in [path for pattern in patterns for path in exp.glob(pattern)]:
        if is_ours(exp, name := str(path.relative_to(exp))):
            path.unlink()
        else:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside / name)
            print(f"{path} was edited, or is not the recipe's: it is kept as {aside / name}", file=sys.stderr)
    yield
    paths = (path for pattern in patterns for path in exp.glob(pattern))
    write_json(exp / _WRITTEN, _written(exp) | {str(path.relative_to(exp)): fingerprint(path) for path in paths})
