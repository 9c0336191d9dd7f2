"""Speaker labels inside a transcript's text, found by their structure."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import EXAMINER, OTHER, PARTICIPANT, SHORT, Cast, plain_name

NAME = re.compile(r"[\[(]?(?:\w{1,4}\. )?[\w'’ @&,-]{1,40}(?: \([\w /]+\))?[\])]?")
# Before a colon or in a heading, these make a clause.
CLAUSE_WORDS = frozenset(
    "i he she it we you they there here this that is are was were has have see says said say and but so well like "
    "um uh oh okay it's that's there's he's she's".split()
)
_CLAUSE_CHARACTERS = re.compile("[我你他她它是有在了看]|[说說]$")
_MOST_WORDS, _MOST_CHARACTERS = 5, 8

# Each style has two groups: the label and the text.
_LABEL = r"[^\W\d_](?:[\w '’./@#&-]|, (?=[A-Z\d])|\([^()]{1,20}\)){0,39}?"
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
_FIRST_WORD = re.compile(r"(\w{1,20}(?: \d{1,2}(?= ))?)[\s,，;；.]+(.+)", re.DOTALL)
_TITLE = r"(?:Dr|Mr|Mrs|Ms|Prof|[A-Z])\."
_INSIDE_A_LINE = re.compile(
    rf"(?<![^\s.?!。？！，])((?:{_TITLE} |[A-Z]\w{{0,19}} )?[^\W\d]\w{{0,19}}(?: \d{{1,2}})?)(?:：|(?<!\d):|:(?!\d))"
)
_STUTTER = re.compile(r"(\w) ?[-–—]+ ?\1\b", re.IGNORECASE)
# With no space before it: a lost line end, or Chinese, where the examiner's label may also be quoted speech.
_UNSPACED = re.compile(r"(?<=[a-z])(?:Participant|Patient|Interviewer|Examiner):")
_UNSPACED_IN_CHINESE = re.compile("(?<=[一-鿿])(?:患者|病人|被[试試]|受[试試]者|[个個]案)[:：]")
_LENGTHENED = re.compile(r"[A-Z]?[a-z]*[aeiou]:+[a-z]")


class Labelled(NamedTuple):
    line: Line
    label: str
    text: str


def is_name(text: str, cast: Cast) -> bool:
    """Whether this, alone on a line, would be a speaker's name."""
    return bool(NAME.fullmatch(text)) and (text.istitle() or (cast.is_speaker(text) and len(text.split()) <= 3))


def _may_be_label(label: str, cast: Cast) -> bool:
    words = label.lower().replace(",", " ").split()
    if "&" in words:  # both at once
        return len(words) <= _MOST_WORDS
    ends_a_sentence = re.search(r"\.(?: |$)", re.sub(rf"\b{_TITLE}", "", label, flags=re.IGNORECASE))
    if len(words) > _MOST_WORDS or (len(words) > 1 and (ends_a_sentence or not CLAUSE_WORDS.isdisjoint(words))):
        return False
    if re.search("[一-鿿]", label):
        return len(label) <= _MOST_CHARACTERS and not _CLAUSE_CHARACTERS.search(label)
    if cast.is_speaker(label):
        return len(words) < 3 or words[0] not in ("the", "a", "my")
    return words[0] not in (*CLAUSE_WORDS, "the", "my")


def _matches(style: re.Pattern[str], lines: Sequence[Line], cast: Cast) -> list[Labelled]:
    matches = ((line, style.fullmatch(line.text or "")) for line in lines)
    return [Labelled(line, m[1].strip(), m[2]) for line, m in matches if m and _may_be_label(m[1].strip(), cast)]


def _before_a_colon(lines: Sequence[Line], cast: Cast) -> list[Labelled]:
    def is_drawn_out(each: Labelled) -> bool:
        """Conversation analysis writes 'we:ll'."""
        is_a_name = cast.is_speaker(each.label) or (each.label.istitle() and len(each.label) > 3)
        return bool(_LENGTHENED.match(each.line.text or "")) and not is_a_name

    return [each for each in _matches(_COLON, lines, cast) if not is_drawn_out(each)]


def _in_style(style: re.Pattern[str], lines: Sequence[Line], cast: Cast) -> list[Labelled]:
    """The labels in this style, if the file shows that it labels its turns so: a dash or a bracket may be anything."""
    found = _matches(style, lines, cast)
    # As Otter and Teams write it: a name and a time, and the turn below them.
    has_body = {id(line) for line, below in pairwise(lines) if below.start is None}
    headings = [each for each in found if not each.text and each.line.start is not None and id(each.line) in has_body]
    if headings and 2 * len(headings) > sum(line.start is not None for line in lines):
        return headings
    counts = Counter(each.label for each in found)
    speakers = [each for each in found if cast.is_speaker(each.label) and not _STUTTER.match(each.line.text or "")]
    named = [
        each for each in found if cast.is_speaker(each.label) or (counts[each.label] > 1 and not each.label.islower())
    ]
    roles = {cast.role(each.label) for each in speakers}
    # Alone on a line, "doctor" may be a word of a list.
    is_sure = bool(roles - {EXAMINER, OTHER}) or (EXAMINER in roles and any(each.text for each in speakers))
    is_one_letter = len({each.label for each in speakers}) == 1 and len(speakers[0].label) == 1  # "I - well"
    if is_sure and not is_one_letter and any(len(each.label) > 1 or each.text for each in speakers):
        return named
    named = [each for each in named if not each.label.islower() and not _STUTTER.match(each.line.text or "")]
    takes_turns = len({each.label for each in named}) > 1 and 5 * len(named) >= 2 * len(lines)
    return named if takes_turns else []


def _as_first_words(lines: Sequence[Line], cast: Cast) -> list[Labelled]:
    """'PAR the boy': only where most lines start with one of two or more labels, the participant's among them."""
    found = [each for each in _matches(_FIRST_WORD, lines, cast) if cast.is_speaker(each.label)]
    found = [each for each in found if not each.label.islower() and not _STUTTER.match(each.line.text or "")]
    roles = {cast.role(each.label) for each in found}
    has_participant = not roles.isdisjoint((PARTICIPANT, SHORT, ""))
    return found if has_participant and len({each.label for each in found}) > 1 and 2 * len(found) > len(lines) else []


def _is_spelt_out(label: str, cast: Cast) -> bool:
    """'Interviewer' or 'Participant', which nobody says of themselves as they might 'Doctor'."""
    is_a_role = cast.role(label) in (PARTICIPANT, EXAMINER) and len(label) > 2 and " " not in label
    return is_a_role and not label.islower() and not label.lower().startswith("doc")


def _slips(draft: Draft, lines: Sequence[Line], speakers: set[str]) -> list[Labelled]:
    """Lines that start with one of the file's own labels, where the typist left out the colon or changed style."""
    slips = []
    for line in lines:
        found = (each for style in (*_OTHER_STYLES, _FIRST_WORD) for each in _matches(style, [line], draft.cast))
        known = (each for each in found if each.label in speakers or _is_spelt_out(each.label, draft.cast))
        if not (each := next(known, None)):
            continue
        starts_a_sentence = not (each.text[:1].islower() or each.text.isupper() or each.text.startswith("I "))
        is_used = each.label in speakers
        if starts_a_sentence and (each.text or (is_used and len(each.label) > 1)):
            slips.append(each)
        elif is_used and not re.match(r"[IA](?:[^;]|$)", line.text or "") and draft.cast.role(each.label) != OTHER:
            raise draft.error(line, f"is '{each.label}' a label here? Put a colon after it, or a label before it")
    return slips


def _inner_label(written: str, known: set[str], cast: Cast, is_run_on: bool) -> str:
    """The end of the words before a colon that is a label, if any is. 'Mother:' may be part of a description."""
    first, _, rest = written.partition(" ")
    for label in (written, rest):
        if label in known:
            return label
    for label in filter(None, (rest, written) if not cast.is_speaker(first) else [written]):
        is_typed_as_one = not label.islower() or plain_name(label) == cast.own_id
        is_in_the_talk = is_run_on and is_typed_as_one and cast.is_speaker(label) and cast.role(label) != OTHER
        if is_in_the_talk or _is_spelt_out(label, cast):
            return label
    return ""


def _split_at_inner_labels(lines: Sequence[Line], cast: Cast) -> list[Line]:
    """Several turns on one line."""
    starting = {each.label for each in _before_a_colon(lines, cast)}
    all_on_one_line = sum(map(cast.is_speaker, starting)) < 2 or len(lines) < 2
    split = []
    for line in lines:
        text, cuts = line.text or "", []
        first = _COLON.fullmatch(text)
        found = list(_INSIDE_A_LINE.finditer(text, first.start(2) if first else 1))
        is_run_on = bool(first) and (all_on_one_line or len(found) > 2)
        counts = Counter(match[1] for match in found if is_run_on and not match[1].islower())
        known = starting | {label for label, count in counts.items() if count > 1} if counts else starting
        for match in found:
            if (label := _inner_label(match[1], known, cast, is_run_on or all_on_one_line)) and _may_be_label(
                label, cast
            ):
                cuts.append(match.end(1) - len(label))
        cuts += [match.start() for match in _UNSPACED.finditer(text)]
        if first and cast.role(first[1]) == EXAMINER:
            cuts += [match.start() for match in _UNSPACED_IN_CHINESE.finditer(text, first.start(2))]
        cuts = sorted(set(cuts))
        if not cuts:
            split.append(line)
            continue
        pieces = [text[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        split += [replace(line, text=piece, after_blank=line.after_blank and not n) for n, piece in enumerate(pieces)]
    return split


def _apply(found: Sequence[Labelled]) -> None:
    for line, label, text in found:
        line.speaker, line.text = label, text


def take_labels(draft: Draft, lines: Sequence[Line]) -> list[Line]:
    """Move each label out of its line's text. One before a colon may still turn out to be a header's key."""
    cast = draft.cast
    lines = _split_at_inner_labels(lines, cast)
    _apply(found := _before_a_colon(lines, cast))
    rest = [line for line in lines if not line.speaker]
    if sum(cast.is_speaker(each.label) for each in found) < len(rest):
        by_style = [*(_in_style(style, rest, cast) for style in _OTHER_STYLES), _as_first_words(rest, cast)]
        commonest = max(by_style, key=len)
        _apply(commonest)
    speakers = {line.speaker for line in lines if line.speaker and cast.is_speaker(line.speaker)}
    # The line below a label that stands alone is its turn, whatever it starts with.
    bodies = {id(line) for above, line in pairwise(lines) if above.speaker and not above.text}
    loose = [line for line in lines if not line.speaker and id(line) not in bodies]
    _apply(_slips(draft, loose, speakers) if speakers else [])
    return lines


def carry_labels(lines: Sequence[Line]) -> None:
    """A label holds until the next."""
    for above, line in pairwise(lines):
        line.speaker = line.speaker or above.speaker
