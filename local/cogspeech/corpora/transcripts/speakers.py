"""Which of a transcript's speakers is assessed."""

import re
from collections.abc import Sequence

from cogspeech.base.errors import UserError
from cogspeech.base.text import words_of
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import (
    DOUBTFUL,
    EXAMINER,
    OTHER,
    PARTICIPANT,
    SHORT,
    plain_name,
    qualifier,
    role_of,
)

_INSTRUCTION = re.compile(r"\b(?:tell me|tell us|describe|what do you see)\b|告 诉 我|描 述|说 一 说|说 说 看")
_LONGEST_LABEL = 50
_FEWEST_WORDS, _TIMES_THE_EXAMINER = 30, 3  # of the main talker, for the instruction to decide


def _ask(draft: Draft, labels: Sequence[str], question: str) -> UserError:
    named = ", ".join(f"'{label}'" for label in labels[:6])
    return UserError(f"{draft.path}: {question.format(named)} Name them with --participant or --examiner")


def _words_by(lines: Sequence[Line], name: str) -> list[str]:
    return [word for line in lines if plain_name(line.speaker) == name for word in words_of(line.tokens or [])]


def _sets_the_task(lines: Sequence[Line], name: str) -> bool:
    """Whether this speaker opens the talk, with an instruction."""
    return plain_name(lines[0].speaker) == name and bool(_INSTRUCTION.search(" ".join(_words_by(lines, name))))


def _answers_the_instruction(lines: Sequence[Line], opener: str, other: str) -> bool:
    """Whether the words show that the second of two speakers is assessed."""
    answer, prompts = _words_by(lines, other), _words_by(lines, opener)
    is_long = len(answer) >= max(_FEWEST_WORDS, _TIMES_THE_EXAMINER * len(prompts))
    return is_long and _sets_the_task(lines, opener) and not _INSTRUCTION.search(" ".join(answer))


def _by_declared_role(draft: Draft, speaking: Sequence[str]) -> str:
    """CHAT's header gives each code a role; the role decides, and the code only between equals."""
    roles = {code: role_of(role) for code, role in draft.roles.items()}
    ranks = [[code for code in roles if roles[code] == wanted] for wanted in (PARTICIPANT, DOUBTFUL)]
    rest = [code for code in speaking if roles[code] not in (EXAMINER, OTHER)]
    candidates = next((codes for codes in [*ranks, rest] if codes), [""])
    for narrowed in (
        candidates,
        [code for code in candidates if code in speaking],
        [code for code in candidates if code in ("PAR", "CHI")],
    ):
        if len(narrowed) == 1:
            return narrowed[0]
    raise _ask(draft, candidates, "which of {} is assessed?")


def _by_label(draft: Draft, lines: Sequence[Line], labels: dict[str, str]) -> set[str]:
    """`labels` has each speaker's label as written, by its plain name. Returns the participant's plain names."""
    cast = draft.cast
    roles = {name: cast.role(label) for name, label in labels.items()}
    sure, short = ([name for name in roles if roles[name] == role] for role in (PARTICIPANT, SHORT))
    unexplained = [name for name in roles if roles[name] in ("", DOUBTFUL)]
    has_examiner = EXAMINER in roles.values()

    def ask(names: Sequence[str], question: str = "which of {} is assessed?") -> UserError:
        return _ask(draft, [labels[name] for name in names], question)

    if told := cast.participant & roles.keys():
        if not any(role_of(labels[name]) in (PARTICIPANT, SHORT) for name in told):
            if len(sure) > len(told):  # another label says so itself
                raise ask(sure)
            return set(told)
        unexplained = []
    if len({qualifier(labels[name]) for name in sure + short}) > 1:  # P1 and P2
        named = set(told) or {cast.own_id} & roles.keys()
        if not named:
            raise ask(sure + short)
        return named | {name for name in sure + short if not qualifier(labels[name])}
    if sure and short and not has_examiner:  # PT may be the therapist
        raise ask(short, "is {} the participant too?")
    if short and unexplained and not sure and _sets_the_task(lines, short[0]):  # P may be the psychologist
        raise ask(short + unexplained)
    if sure or short:
        is_the_examiner = not has_examiner and [roles[name] for name in unexplained] == [""]
        if unexplained and not is_the_examiner:
            raise ask(unexplained, "is {} the participant too?")
        return {*sure, *short}
    if len(unexplained) <= 1:
        return set(unexplained)
    if len(roles) == 2 and _answers_the_instruction(lines, *unexplained):
        draft.note("inferred", "no label tells who is assessed: taken to be the one who answers the task's instruction")
        return {unexplained[1]}
    raise ask(unexplained)


def participants_labels(draft: Draft, lines: Sequence[Line]) -> set[str]:
    """The labels, as written, of the person assessed. Empty if only other people speak."""
    written = list(dict.fromkeys(line.speaker for line in lines))
    if written == [""]:
        return {""}
    if "" in written:
        line = next(line for line in lines if not line.speaker)
        raise draft.error(line, "this turn has no speaker, though others do; give it one")
    if wordy := next((line for line in lines if len(line.speaker) > _LONGEST_LABEL or ":" in line.speaker[:-1]), None):
        raise draft.error(wordy, "words stand where the speaker's label should; lay this turn out as the others are")
    labels = {plain_name(label): label for label in written}
    is_told = not (draft.cast.participant | draft.cast.examiner).isdisjoint(labels)
    if draft.roles.keys() >= set(written) and draft.roles and not is_told:
        return {_by_declared_role(draft, written)} - {""}
    chosen = _by_label(draft, lines, labels)
    return {label for label in written if plain_name(label) in chosen}
