"""Plain text: a turn a line, with or without labels and time stamps."""

import re

from cogspeech.base.errors import UserError
from cogspeech.corpora.transcripts.headers import without_headers
from cogspeech.corpora.transcripts.labels import carry_labels, take_labels
from cogspeech.corpora.transcripts.lines import HEADERS, Draft, Line
from cogspeech.corpora.transcripts.roles import EXAMINER, OTHER
from cogspeech.corpora.transcripts.stamps import take_stamps

_WRAPPED_NOTE = re.compile(r"\[[^\[\]]{1,500}\]|\([^()]{1,500}\)|\{[^{}]{1,500}\}")
_COMMENT = re.compile(r"#+ |#+[A-Za-z]|//|%\w*[: ]|;;|file:///|@\w+:|[Pp]age \d+(?: of \d+)?$")
_RULE = re.compile(r"[-=_*~—\s]{3,}|[-=*~—]{2,} .{1,60} [-=*~—]{2,}")


def _unwrapped(match: re.Match[str]) -> str:
    """A note on one line. Each line end becomes a vertical tab, so that later lines keep their numbers."""
    note = match[0]
    if "\n" not in note or re.search(r"\n\s*(?:\n|\w+:)", note):
        return note
    return note.replace("\n", " \v")


def _split(draft: Draft, text: str) -> list[Line]:
    lines, after_blank, number = [], True, 1
    for written in _WRAPPED_NOTE.sub(_unwrapped, text).split("\n"):
        content = written.replace("**", "").replace("\xa0", " ").strip().strip("\u200b\ufeff")
        if not content or _RULE.fullmatch(content):
            after_blank = True
        elif _COMMENT.match(content):
            draft.no_speech[HEADERS] += 1
        else:
            lines.append(Line(str(number), content, after_blank=after_blank))
            after_blank = False
        number += 1 + written.count("\v")
    return lines


def _join_turns(lines: list[Line]) -> list[Line]:
    """A label or a time on a line of its own belongs to what follows; a timed turn takes in its further lines."""
    turns: list[Line] = []
    parts: list[list[str]] = []
    for line in lines:
        above = turns[-1] if turns else None
        is_timed = line.start is not None
        if above and not parts[-1] and not (above.speaker and line.speaker):
            above.speaker = above.speaker or line.speaker
            if is_timed:
                above.start, above.end, above.stamp_is_last = line.start, line.end, line.stamp_is_last
        elif not above or line.speaker or is_timed or above.start is None:
            turns.append(line)
            parts.append([])
        if line.text:
            parts[-1].append(line.text)
        else:
            turns[-1].stamp_is_last = False
    for turn, texts in zip(turns, parts, strict=True):
        turn.text = " ".join(texts)
    return turns


def _end_stamps(turns: list[Line]) -> None:
    """A stamp after the words is where the turn ends, and where the next one starts."""
    previous = 0.0
    for turn in turns:
        if turn.stamp_is_last and turn.start is not None:
            turn.start, turn.end = min(previous, turn.start), turn.start
        previous = turn.end or previous


def read(draft: Draft, text: str) -> list[Line]:
    draft.check_length(len(text))
    if re.search(r"^\$ \w+, \w+", text, re.MULTILINE):
        raise UserError(f"{draft.path}: SALT's notation is not read; convert it with CLAN's SALT2CHAT")
    lines = take_labels(draft, take_stamps(draft, _split(draft, text)))
    turns = _join_turns(without_headers(draft, lines))
    for turn in turns:
        if re.search(r"[.?!。]\t+\w", turn.text or ""):
            raise draft.error(turn, "is the text after the tab speech? Remove that column, or give the table a header")
    _end_stamps(turns)
    roles = {draft.cast.role(turn.speaker) for turn in turns if turn.speaker}
    if roles and roles <= {EXAMINER, OTHER}:
        raise draft.error(turns[0], "only other people have labels; start the participant's lines with 'Participant:'")
    carry_labels(turns)
    return turns
