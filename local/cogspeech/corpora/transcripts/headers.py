"""Titles, `Key: value` fields and footers around the turns of a plain text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from cogspeech.corpora.transcripts.labels import CLAUSE_WORDS
from cogspeech.corpora.transcripts.lines import HEADERS, Draft, Line
from cogspeech.corpora.transcripts.roles import EXAMINER, plain_name
from cogspeech.corpora.transcripts.spoken import NOTE
from cogspeech.corpora.transcripts.times import STAMP_IN_TEXT

# Structure finds most headers. These words settle the ones that read like speech.
_REMARKS = r"notes?|comments?|remarks?|observations?|impression|summary|history|diagnosis|[备備][注註]"  # may run on
_PAPERWORK = re.compile(
    rf"\b(?:{_REMARKS}|dx|mmse|moca|cdr|score|id|group|total|"
    r"name|age|sex|gender|education|date|dob|duration|location|setting|task|title|file|visit|session|study|"
    r"transcri\w+|record(?:ed|ing)|interview|keywords)\b"
    r"|[诊診][断斷]|[备備][注註]|[记記][录錄]|[转轉][录錄写寫]|逐字稿|[编編][号號]|姓名|年[龄齡]|性[别別]|日期|任[务務]",
    re.IGNORECASE,
)
FOOTER = re.compile(
    r"(?:transcribed|typed|checked) by|(?:transcript(?:ion)?|meeting|recording) (?:by|from|end|stop)"
    r"|end of (?:the )?(?:transcri|record|interv)|(?:[录錄]音|[访訪][谈談]|[转轉][录錄])[结結]束",
    re.IGNORECASE,
)
_FIELD = re.compile(r"([^\W\d]\w*(?: \w+){0,2}) *(\t|=| [-–—] ) *(.+)")  # a key with no colon after it
_NUMBERED_SECTION = re.compile("[一二三四五六七八九十]+、")
_LONGEST_FOOTER = 4  # lines
_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’)\]]*$")
_SHORT_VALUE = 3  # words


def _length(text: str) -> float:
    """In words; two Chinese characters make one."""
    return max(len(text.split()), len(re.findall("[一-鿿]", text)) / 2)


def _words_only(line: Line) -> str:
    text = unicodedata.normalize("NFKC", line.text or "")
    return STAMP_IN_TEXT.sub("", NOTE.sub("", NOTE.sub("", text))).strip()


def _is_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text)) and _length(text) >= _SHORT_VALUE


def _is_only_a_note(line: Line) -> bool:
    return not line.speaker and line.after_blank and bool(NOTE.fullmatch(line.text or ""))


def _is_a_clause(text: str) -> bool:
    return not CLAUSE_WORDS.isdisjoint(set(text.lower().split()) - {"and"})


def _is_a_phrase(text: str) -> bool:
    """A capital first, as a title has, but nothing of a sentence."""
    return not (_SENTENCE_END.search(text) or _is_a_clause(text) or re.match(r"(?:The|An?|And) |[^A-Z]", text))


def _is_a_field(line: Line) -> bool:
    """'Age - 78', 'Total = 27', or a row of a table of scores."""
    field = None if line.speaker or line.start is not None else _FIELD.fullmatch(line.text or "")
    if not field or _is_a_clause(field[1]) or field[1].islower():
        return False
    return bool(_PAPERWORK.search(field[1])) or (field[2] in "\t=" and not _is_sentence(field[3]))


def _is_name_or_number(text: str) -> bool:
    words = text.split()
    if not 0 < len(words) <= _SHORT_VALUE + 1 or _SENTENCE_END.search(text) or "?" in text:
        return False
    has_digits = any(map(str.isdigit, text)) and not any(word.isalpha() and word.islower() for word in words)
    return has_digits or (len(words) > 1 and text.istitle())


def _is_heading(text: str, speech_is_upper: bool) -> bool:
    """Short, with no sentence end, and in capitals or about the paperwork."""
    if _SENTENCE_END.search(text) or text.endswith((",", "，")) or _length(text) > 12:
        return False
    if _NUMBERED_SECTION.match(text):
        return True
    if _is_a_clause(text):
        return False
    words = re.findall(r"[A-Za-z]{3,}", text)
    capitals = sum(word[0].isupper() for word in words)
    in_capitals = capitals > max(1, len(words) / 2) or (
        capitals == 1 and any(map(str.isdigit, text)) and len(words) < 3
    )
    if text.isupper():
        in_capitals = not speech_is_upper and len(words) > 1
    has_code = re.search(r"[A-Za-z][-_]?\d|\d+[-/.]\d+[-/.]\d+", text)
    return bool(in_capitals or has_code or (_PAPERWORK.search(text) and not text.islower()))


class _Page:
    """A text's lines as three parts: what stands above the speech, the speech, and what stands below it."""

    def __init__(self, draft: Draft, lines: Sequence[Line]) -> None:
        self.draft, self.lines, self.cast = draft, lines, draft.cast
        self.speech_is_upper = 2 * sum((line.text or "").isupper() for line in lines) > len(lines)
        self.fields = {n for n, line in enumerate(lines) if self._has_paperwork_key(line) or _is_a_field(line)}
        self.fields |= self._speakers_named_in_the_header()
        self.turns = self._labelled_turns()

    def _has_paperwork_key(self, line: Line) -> bool:
        is_told = plain_name(line.speaker) in self.cast.participant | self.cast.examiner
        return bool(_PAPERWORK.search(line.speaker.replace("_", " "))) and not is_told

    def _runs_on(self, line: Line) -> bool:
        """Whether the unlabelled lines right below a field or a heading are a remark."""
        if _is_a_field(line) or not re.search(_REMARKS, line.speaker or line.text or "", re.IGNORECASE):
            return False
        return bool(self.turns) or not (line.speaker and line.text)

    def _is_heading(self, line: Line) -> bool:
        return not line.speaker and line.start is None and _is_heading(_words_only(line), self.speech_is_upper)

    def _speakers_named_in_the_header(self) -> set[int]:
        """'Participant: P01' is a field, and so is 'Interviewer: Ada' in a first paragraph that has others."""
        first_paragraph = next((n for n, line in enumerate(self.lines) if n and line.after_blank), 0)
        has_fields = any(number < first_paragraph for number in self.fields)
        named = set()
        for number, line in enumerate(self.lines):
            text = _words_only(line)
            if not self.cast.is_speaker(line.speaker) or number in self.fields:
                continue
            is_short = 0 < _length(text) <= _SHORT_VALUE and not _SENTENCE_END.search(text)
            in_the_block = has_fields and number < first_paragraph and is_short
            is_a_legend = is_short and self.cast.is_speaker(text) and text.istitle()  # "P: Participant"
            if line.start is not None or not (in_the_block or is_a_legend or _is_name_or_number(text)):
                break
            named.add(number)
        return named

    def _labelled_turns(self) -> list[int]:
        """A label is a speaker's if it says so, comes with a time, or comes back."""
        labelled = [(n, line) for n, line in enumerate(self.lines) if line.speaker and n not in self.fields]
        counts = Counter(plain_name(line.speaker) for _, line in labelled)
        turns = []
        for number, line in labelled:
            is_timed = line.start is not None and not (line.stamp_is_last and not line.text)
            if is_timed or self.cast.is_speaker(line.speaker) or counts[plain_name(line.speaker)] > 1:
                turns.append(number)
        if not turns and self.lines and self.lines[-1].speaker and all(line.speaker for line in self.lines):
            return [number for number, line in labelled if _is_sentence(line.text or "")]  # each speaks once
        return turns

    def _start_of_labelled_speech(self) -> int:
        """All above the first turn is a title, but for an examiner who opens the talk and is not heard again."""
        first = self.turns[0]
        for number, line in enumerate(self.lines[:first]):
            text, above = line.text or "", self.lines[number - 1].text or "" if number else ""
            is_speech = _is_sentence(text) or (_is_a_clause(text) and not _PAPERWORK.search(above))
            if not is_speech or number in self.fields or _PAPERWORK.search(text):
                continue
            if not any(earlier.speaker for earlier in self.lines[: number + 1]):
                raise self.draft.error(line, "text before the first speaker label; label it, or put it in [brackets]")
            has_examiner = any(self.cast.role(self.lines[n].speaker) == EXAMINER for n in self.turns)
            if line.speaker and number == first - 1 and not has_examiner:
                return number
        return first

    def _is_title(self, line: Line, below: Line) -> bool:
        """Above a text with no speakers."""
        text, stands_apart = line.text or "", below.after_blank or bool(below.speaker) or below.start is not None
        if self._is_heading(line):
            return stands_apart or text.istitle() or bool(re.search(r"\d", text) or _PAPERWORK.search(text))
        is_set_off = line.start is None and below.after_blank and _is_sentence(self.lines[-1].text or "")
        return _is_a_phrase(text) and is_set_off and _SHORT_VALUE <= _length(text) <= 2 * _SHORT_VALUE

    def _start_of_unlabelled_speech(self) -> int:
        for number, (line, below) in enumerate(pairwise(self.lines)):
            if line.speaker:
                text, stands_apart = line.text or "", below.after_blank or bool(below.speaker)
                is_value = not _is_sentence(text) and _length(text) <= 2 * _SHORT_VALUE
                is_header = number in self.fields or is_value or (number > 0 and stands_apart)
            else:
                is_header = number in self.fields or self._is_title(line, below)
            if not is_header or (line.speaker and self._runs_on(line)):
                return number
        return max(0, len(self.lines) - 1)

    def _end_of_speech(self, start: int) -> int:
        """Where a last block of fields, or a footer, starts."""
        last_turn, end = max([start, *self.turns]), len(self.lines)
        for number in range(max(last_turn + 1, end - _LONGEST_FOOTER), end):
            if not self.lines[number].speaker and FOOTER.match(self.lines[number].text or ""):
                end = min(end, number)
        for number in range(end - 1, last_turn, -1):
            line, text = self.lines[number], self.lines[number].text or ""
            is_value = line.speaker and 0 < _length(text) <= _SHORT_VALUE and not _SENTENCE_END.search(text)
            is_title = (line.after_blank or bool(re.search(r"\d", _words_only(line)))) and self._is_heading(line)
            if not (number in self.fields or is_value or is_title or _is_only_a_note(line)):
                return number + 1
        return last_turn + 1

    def _opens_a_section(self, number: int) -> bool:
        """A few words after an empty line, right above a labelled turn: 'Cinderella story'."""
        line, below = self.lines[number], self.lines[number + 1 : number + 2]
        if not (line.after_blank and below and below[0].speaker and not below[0].after_blank):
            return False
        return _is_a_phrase(line.text or "") and 1 < _length(line.text or "") <= _SHORT_VALUE

    def _speech(self, start: int, end: int) -> list[Line]:
        """Less the headings and fields between the turns."""
        kept: list[Line] = []
        last_turn, is_set_off = max(self.turns, default=0), False
        remark: Line | None = None  # a field or a heading that the lines below it may belong to
        for number, line in enumerate(self.lines[start:end], start):
            is_bare = not line.speaker and line.start is None
            above = (kept[-1].text or "") if kept else ""
            stands_apart = line.after_blank or (bool(self.turns) and bool(_SENTENCE_END.search(above)))
            is_heading = (stands_apart and self._is_heading(line)) or self._opens_a_section(number)
            if number in self.fields or (is_bare and above and is_heading):
                remark = line if self._runs_on(line) else None
                is_set_off = line.after_blank or number - 1 in self.fields
            elif line.speaker and not self.turns:
                raise self.draft.error(line, f"is '{line.speaker}' a speaker? Label every turn, or remove the colon")
            elif not (remark and is_bare and not line.after_blank):
                remark = None
                kept.append(line)
            elif remark.speaker and remark.text and (number < last_turn or not is_set_off):
                raise self.draft.error(line, "is this speech, or more of the note above? Give it a label or [brackets]")
        return kept

    def body(self) -> list[Line]:
        start = self._start_of_labelled_speech() if self.turns else self._start_of_unlabelled_speech()
        speech = self._speech(start, self._end_of_speech(start))
        # Where every other turn is one labelled line, this may as well be the examiner's remarks.
        if len(speech) > 3 and all(line.speaker and line.text for line in speech[:-1]):
            last = speech[-1]
            if not last.speaker and last.after_blank and last.start is None:
                raise self.draft.error(last, "a last paragraph with no speaker; label it, or put it in [brackets]")
        return speech


def without_headers(draft: Draft, lines: Sequence[Line]) -> list[Line]:
    """The lines of speech, from lines whose labels and times have been taken."""
    speech = _Page(draft, lines).body()
    draft.no_speech[HEADERS] += len(lines) - len(speech)
    return speech
