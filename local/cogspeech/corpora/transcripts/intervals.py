"""Timed intervals that are no turns: silences, marks of who speaks, and an aligner's single words."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cogspeech.base import vad
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import EXAMINER, OTHER, plain_name

_SILENCE = {
    "",
    "sil",
    "sp",
    "spn",
    "<p:>",
    "<eps>",
    "<sil>",
    "!sil",
    "#",
    "_",
    "-",
    "non-speech",
    "nonspeech",
    "nospeech",
}
_SILENCE_OR_WORD = {"silent", "silence", "pause", "noise"}
_SOUND = {"sounding", "sound", "speech", "speaking", "voiced", "voice", "segment", "ipu", "label", ""}
_FEWEST_WORDS, _LONGEST_WORD = 4, 1.0  # seconds, for the median
_TURN_PAUSE = 0.3  # seconds between two words, at which a turn ends


def _mark(line: Line) -> str:
    return re.sub(r"_?\d+$", "", plain_name(line.text or ""))


def without_markers(draft: Draft, lines: Sequence[Line]) -> list[Line]:
    """Drop the silences. If all the rest only says 'sounding', or who speaks, it is a segmentation."""
    counts = Counter((line.text or "").strip().lower() for line in lines)
    silences = _SILENCE | {word for word in _SILENCE_OR_WORD if counts[word] > 1 or not are_words(lines)}
    kept = [line for line in lines if (line.text or "").strip().lower() not in silences]
    marks, labels = set(map(_mark, kept)), {line.text or "" for line in kept}
    is_one_mark = len(marks) == 1 and len(kept) >= _FEWEST_WORDS and len(kept) < len(lines) and len(min(marks)) == 1
    if marks <= _SOUND or is_one_mark:
        return [replace(line, text=None) for line in kept]
    are_labels = all(len(label.split()) <= 2 and draft.cast.is_speaker(label) for label in labels)
    if are_labels and not all(draft.cast.role(label) in (EXAMINER, OTHER) for label in labels):
        return [replace(line, text=None, speaker=line.text or "") for line in kept]
    return kept


def are_words(lines: Sequence[Line]) -> bool:
    """Whether the intervals are single words, as an aligner or a recogniser times them."""
    timed = [line for line in lines if line.text and line.start is not None and line.end is not None]
    single = [line for line in timed if re.fullmatch(r"\s*(?:[!-~‘’À-ɏ]+|\S{1,4})\s*", line.text or "")]
    if len(timed) < _FEWEST_WORDS or len(single) < 0.9 * len(timed):
        return False
    return statistics.median((line.end or 0) - (line.start or 0) for line in single) < _LONGEST_WORD


def words_to_turns(lines: list[Line]) -> list[Line]:
    """Join each speaker's single words into turns, which end at a pause or at a sentence's end."""
    by_speaker: dict[str, list[Line]] = {}
    for line in lines:
        by_speaker.setdefault(line.speaker, []).append(line)
    aligned = {speaker for speaker, own in by_speaker.items() if are_words(own)}
    turns: list[Line] = []
    open_turns: dict[str, Line] = {}
    for line in lines:
        turn = open_turns.get(line.speaker)
        if turn and line.speaker in aligned and line.text and turn.text and not turn.text.endswith(tuple(".?!。？！")):
            pause, length = (line.start or 0) - (turn.end or 0), (line.end or 0) - (turn.start or 0)
            if line.end is not None and pause < _TURN_PAUSE and length <= vad.LONGEST:
                turn.text, turn.end = f"{turn.text} {line.text}", line.end
                continue
        turns.append(line)
        open_turns[line.speaker] = line
    return turns
