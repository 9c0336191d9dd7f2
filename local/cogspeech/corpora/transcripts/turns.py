"""From a transcript's lines to its turns: whose they are, what was said, and times that the words can fit."""

from collections.abc import Sequence

from cogspeech.base.audio_formats import MAX_HOURS
from cogspeech.base.errors import UserError
from cogspeech.base.text import words_of
from cogspeech.corpora.corpus import LEFT_OUT, READ_AS, Note, Transcript, Turn
from cogspeech.corpora.transcripts.intervals import words_to_turns
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.speakers import participants_labels
from cogspeech.corpora.transcripts.spoken import spoken_tokens

NO_LABEL = "speech with no speaker label"
_FASTEST, _SLACK = 12, 4  # words a second, which is twice what anybody keeps up; and words, for rounded times
_SLOWEST = 100  # seconds a word


def can_be_said(words: int, seconds: float) -> bool:
    return words <= _SLACK + _FASTEST * seconds


def _use_seconds_into_the_recording(draft: Draft, lines: Sequence[Line]) -> None:
    """Whisper's and ELAN's tables count milliseconds without saying so; Zoom's captions give the time of day."""
    timed = [line for line in lines if line.start is not None]
    spans = [(line.start or 0, line.end) for line in timed if line.end is not None]
    words = sum(len((line.text or "").split()) for line in timed if line.text)
    are_whole = all(float(time).is_integer() for span in spans for time in span)
    if words and are_whole and sum(end - start for start, end in spans) > _SLOWEST * words:
        draft.note(READ_AS, "times in milliseconds")
        for line in timed:
            line.start, line.end = (line.start or 0) / 1000, line.end and line.end / 1000
    elif draft.has_times_of_day or (words and min(line.start or 0 for line in timed) > MAX_HOURS * 3600):
        draft.note("untimed", "a transcript whose stamps are times of day")
        for line in timed:
            line.start = line.end = None


def _end_at_next_start(draft: Draft, lines: Sequence[Line]) -> None:
    """A turn with only a start lasts until the next later one. Before a turn with no time, its end is unknown."""
    following: float | None = None
    later: float | None = None
    is_known = True
    for line in reversed(lines):
        if line.start is None:
            is_known = False
            continue
        if following is not None and following < line.start and line.end is None:
            raise draft.error(line, "the next turn's time is earlier than this one's; keep one recording in a file")
        if following is not None and following > line.start:
            later = following
        following = line.start
        if line.end is None and not is_known:
            line.start = None
        elif line.end is None:
            line.end = later
        is_known = True


def _check_times(draft: Draft, lines: Sequence[Line]) -> None:
    timed = [line for line in lines if line.start is not None and line.end is not None]
    spans = [((line.end or 0) - (line.start or 0), len(words_of(line.tokens or [])), line) for line in timed]
    for seconds, words, line in spans:
        rounding = float(line.start or 0).is_integer() and float(line.end or 0).is_integer()
        if seconds >= 0 and (not seconds or can_be_said(words, seconds + rounding)):
            continue
        if draft.options.drop_impossible_times:
            draft.note("untimed", "a turn whose words cannot fit its times")
            line.start = line.end = None
        elif seconds < 0:
            raise draft.error(line, "a turn needs a start and a later end, in seconds, or neither")
        else:
            raise draft.error(
                line, f"{words} words cannot be said in {seconds:.2f} s; write times in seconds or as m:ss"
            )
    seconds, words = sum(span[0] for span in spans), sum(span[1] for span in spans if span[0])
    if not can_be_said(words, seconds) and not draft.options.drop_impossible_times:
        raise UserError(
            f"{draft.path}: {words} words cannot be said in {seconds:.2f} s; write times in seconds or as m:ss"
        )


def to_transcript(draft: Draft, lines: list[Line]) -> Transcript:
    is_chat = any(line.tokens is not None for line in lines)  # its turns are in order, and are never single words
    draft.check_length(sum(len(line.text or "") for line in lines))
    if not is_chat:
        _use_seconds_into_the_recording(draft, lines)
        _end_at_next_start(draft, lines)
        if all(line.start is not None for line in lines):
            lines = words_to_turns(sorted(lines, key=lambda line: line.start or 0))
        for line in lines:
            line.tokens = None if line.text is None else spoken_tokens(draft, line)
    _check_times(draft, lines)
    chosen = participants_labels(draft, lines) if lines else set()
    for label in dict.fromkeys(line.speaker for line in lines):
        who = "the participant" if label in chosen else "somebody else"
        draft.notes.append(Note(f"speaker '{label}'" if label else NO_LABEL, READ_AS, who))
    for kind, count in (+draft.no_speech).items():
        draft.notes.append(Note(f"{draft.path} ({count})", LEFT_OUT, f"a transcript's {kind}"))
    turns = [Turn(line.tokens, line.start, line.end, line.speaker in chosen) for line in lines]
    return Transcript(turns, draft.describe(chosen), draft.notes)
