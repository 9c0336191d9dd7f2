"""Telling the participant from the examiner and everybody else."""

import re
from collections.abc import Mapping, Set

from cogspeech.base.errors import UserError
from cogspeech.corpora.sheet import plain_text

# The surest first.
_PARTICIPANT = (
    {"participant", "par", "patient", "pat", "subject", "target_child", "target_adult", "interviewee", "client"},
    {"child", "chi", "p", "speaker"},
)
_EXAMINER = {"examiner", "investigator", "inv", "interviewer", "int", "clinician", "doctor", "therapist", "exp", "exa"}
_OTHER = {"other", "caregiver", "carer", "spouse", "relative", "nurse"}


def plain_name(role: str) -> str:
    return re.sub(r"[\s-]+", "_", plain_text(role).strip(" *:"))


def is_role(name: str) -> bool:
    return plain_name(name) in _PARTICIPANT[0] | _PARTICIPANT[1] | _EXAMINER | _OTHER


def is_participant(role: str) -> bool:
    return plain_name(role) in _PARTICIPANT[0]


def choose_participant(roles: Mapping[str, str], speaking: Set[str], source: object) -> str:
    """The name, among `roles` (name -> role), of the person assessed; '' if only examiners are there."""
    others = [name for name in roles if name in speaking and plain_name(roles[name]) not in _EXAMINER | _OTHER]
    ranks = [[name for name in roles if plain_name(roles[name]) in known] for known in _PARTICIPANT]
    candidates = next((names for names in [*ranks, others] if names), [""])
    for narrowed in (
        candidates,
        [name for name in candidates if name in speaking],
        [name for name in candidates if plain_name(name) in ("par", "chi")],
    ):
        if len(narrowed) == 1:
            return narrowed[0]
    raise UserError(f"{source}: which of {', '.join(candidates[:6])} is assessed? Give that one the role 'participant'")
