"""Faults that the user can mend."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """Shown without a traceback. The message names the file and the mend."""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among `known`, with the nearest one."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1, cutoff=0.5)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from: {', '.join(choices)}"
    return f"unknown {what} '{name}'; {hint}"


def raise_all(problems: list[str], shown: int = 50) -> None:
    """Report every problem in one pass, one a line."""
    if problems:
        more = [f"... and {len(problems) - shown} more"] if len(problems) > shown else []
        raise UserError("\n".join(problems[:shown] + more))
