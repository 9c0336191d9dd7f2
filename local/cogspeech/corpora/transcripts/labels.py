"""Speaker labels inside a transcript's text, found by their structure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from cogspeech.corpora.transcripts.lines import Line
from cogspeech.corpora.transcripts.roles import EXAMINER, OTHER, Cast, plain_name

_LABEL = r"[^\W\d_](?:[\w '’./@#&-]|\([^()]{1,20}\)){0,39}?"
_LEAD = r"(?:>>\s*|[-•]\s+|\*)?"
_COLON = re.compile(
    rf"{_LEAD}[\[<]?({_LABEL}|\d{{1,4}})[\]>]?(?: *\[[^\[\]]*\])? *[:：](?!//|(?<=\d:)\d)\s*(.*)", re.DOTALL
)
_OTHER_STYLES = [
    re.compile(rf"{_LEAD}[\[(<{{【（] *({_LABEL}) *[\])>}}】）]\s*(.*)", re.DOTALL),
    re.compile(rf"({_LABEL}) *(?:\t| [-–—|>=]+ |[—–]| {{3,}})\s*(.*)", re.DOTALL),
    re.compile(r"([A-Z]\d?)[.)]\s+(.*)", re.DOTALL),  # Q. and A.
    re.compile(rf"({_LABEL})(?<![.])()"),  # on a line of its own
]
_MISTYPED = re.compile(rf"({_LABEL})[;；.]\s+(.*)", re.DOTALL)
_TITLE = r"(?:Dr|Mr|Mrs|Ms|Prof|[A-Z])\."
_INSIDE_A_LINE = re.compile(
    rf"(?<![^\s。？！])((?:{_TITLE} |[A-Z]\w{{0,19}} )?[^\W\d]\w{{0,19}}(?: \d{{1,2}})?)(?:：|(?<!\d):|:(?!\d))"
)
_SENTENCE_END = re.compile(r"\.(?: |$)")
_LENGTHENED = re.compile(r"[A-Z]?[a-z]*[aeiou]:+[a-z]")
# Before a colon, these make a clause, not a label.
_CLAUSE_WORDS = frozenset(
    "i he she it we you they there here this that is are was were has have see says said say and but so well like "
    "um uh oh okay it's that's there's he's she's".split()
)
_CLAUSE_CHARACTERS = re.compile("[我你他她它是有在了看]|[说說]$")
_MOST_WORDS, _MOST_CHARACTERS = 5, 8


def _may_be_label(label: str, cast: Cast) -> bool:
    words = label.lower().split()
    if len(words) > 1 and _SENTENCE_END.search(re.sub(rf"\b{_TITLE}", "", label, flags=re.IGNORECASE)):
        return False
    if len(words) > 1 and not _CLAUSE_WORDS.isdisjoint(words):
        return False
    if cast.is_speaker(label) and len(words) <= _MOST_WORDS and not _CLAUSE_CHARACTERS.search(label):
        return len(words) < 3 or words[0] not in ("the", "a", "my")
    if re.search("[一-鿿]", label):
        return len(label) <= _MOST_CHARACTERS and not _CLAUSE_CHARACTERS.search(label)
    return len(words) <= _MOST_WORDS and words[0] not in (_CLAUSE_WORDS | {"the", "my"})


def _matches(style: re.Pattern[str], lines: Sequence[Line], cast: Cast) -> Iterator[tuple[Line, str, str]]:
    for line in lines:
        if (match := style.fullmatch(line.text or "")) and _may_be_label(label := match[1].strip(), cast):
            yield line, label, match[2]


def _is_lengthened(line: Line, label: str, cast: Cast) -> bool:
    """Conversation analysis draws a vowel out with a colon: 'we:ll'."""
    is_name = cast.is_speaker(label) or (label.istitle() and len(label) > 3)
    return bool(_LENGTHENED.match(line.text or "")) and not is_name


def _without_colon(style: re.Pattern[str], lines: Sequence[Line], cast: Cast) -> list[tuple[Line, str, str]]:
    """The labels in this style, if the file shows that it labels its turns so: a dash or a bracket may be anything."""
    found = list(_matches(style, lines, cast))
    counts = Counter(label for _, label, _ in found)
    # As Otter and Teams write it: a name and a time, and the turn below them.
    has_body = {id(line) for line, below in pairwise(lines) if below.start is None}
    headings = [each for each in found if not each[2] and each[0].start is not None and id(each[0]) in has_body]
    if headings and 2 * len(headings) > sum(line.start is not None for line in lines):
        return headings
    speakers = [each for each in found if cast.is_speaker(each[1])]
    roles = {cast.role(label) for _, label, _ in speakers}
    # Alone on a line, "doctor" may be a word of a list.
    is_sure = bool(roles - {EXAMINER, OTHER}) or (EXAMINER in roles and any(text for _, _, text in speakers))
    named = [each for each in found if cast.is_speaker(each[1]) or (counts[each[1]] > 1 and not each[1].islower())]
    if is_sure and any(len(label) > 1 or text for _, label, text in speakers):
        return named
    named = [each for each in named if not each[1].islower()]
    takes_turns = len({label for _, label, _ in named}) > 1 and 5 * len(named) >= 2 * len(lines)
    return named if takes_turns else []


def _inner_label(written: str, known: set[str], cast: Cast) -> str:
    """The end of the words before a colon that is a label, if any is."""
    first, _, rest = written.partition(" ")
    if plain_name(written) in known or (cast.is_speaker(first) and not first.islower()):
        return written
    for label in filter(None, (rest, written)):
        is_typed_as_one = not label.islower() or plain_name(label) == cast.own_id
        if plain_name(label) in known or (cast.is_speaker(label) and is_typed_as_one):
            return label
    return ""


def _split_at_inner_labels(lines: Sequence[Line], cast: Cast) -> list[Line]:
    """Several turns on one line: at a label that starts lines too, comes back, or can only be a speaker's."""
    starting = {plain_name(label) for _, label, _ in _matches(_COLON, lines, cast)}
    split = []
    for line in lines:
        text, cuts = line.text or "", []
        first = _COLON.fullmatch(text)
        found = list(_INSIDE_A_LINE.finditer(text, first.start(2) if first else 1))
        counts = Counter(match[1] for match in found if first and not match[1].islower())
        known = starting | {plain_name(label) for label, count in counts.items() if count > 1} if counts else starting
        for match in found:
            if (label := _inner_label(match[1], known, cast)) and _may_be_label(label, cast):
                cuts.append(match.end(1) - len(label))
        if not cuts:
            split.append(line)
            continue
        pieces = [text[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        split += [replace(line, text=piece, after_blank=line.after_blank and not n) for n, piece in enumerate(pieces)]
    return split


def take_labels(lines: Sequence[Line], cast: Cast) -> list[Line]:
    """Move each label out of its line's text. One before a colon may still turn out to be a header's key."""
    lines = _split_at_inner_labels(lines, cast)
    found = [each for each in _matches(_COLON, lines, cast) if not _is_lengthened(each[0], each[1], cast)]
    taken = {id(line) for line, _, _ in found}
    rest = [line for line in lines if id(line) not in taken]
    if sum(cast.is_speaker(label) for _, label, _ in found) < len(rest):
        by_style = [_without_colon(style, rest, cast) for style in _OTHER_STYLES]
        commonest = max(by_style, key=len)
        found += commonest
        taken.update(id(line) for line, _, _ in commonest)
    # A speaker of this file is one in any style, as after a slip of the typist's.
    speakers = {label for _, label, _ in found if cast.is_speaker(label) and len(label) > 1}
    for style in (*_OTHER_STYLES, _MISTYPED):
        slips = [each for each in _matches(style, rest, cast) if each[1] in speakers and id(each[0]) not in taken]
        found += slips
        taken.update(id(line) for line, _, _ in slips)
    for line, label, text in found:
        line.speaker, line.text = label, text
    return list(lines)


def carry_labels(lines: Sequence[Line]) -> None:
    """A label holds until the next."""
    for above, line in pairwise(lines):
        line.speaker = line.speaker or above.speaker
