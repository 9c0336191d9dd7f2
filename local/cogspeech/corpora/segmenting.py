"""From a recording's turns to Kaldi utterances: only the participant's, each with times that fit the audio."""

import math
from dataclasses import replace
from itertools import groupby

from cogspeech.base import vad
from cogspeech.base.datadir import UNTIMED, UNTRANSCRIBED, Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.text import words_of
from cogspeech.base.wav_scp import AudioSource
from cogspeech.corpora.corpus import Note, Recording, Turn
from cogspeech.corpora.transcripts.turns import can_be_said

_SHORTEST = 0.01  # Kaldi refuses a segment of no length
_ROUNDING = 0.0101  # an overshoot this small comes from times rounded to frames
_MOST_TRIMMED = 0.5  # seconds; turns that share more are merged


def _is_timed(turn: Turn) -> bool:
    return turn.start is not None and (turn.end is None or turn.end > turn.start)


def _fill_gaps(turns: list[Turn], duration: float) -> list[tuple[Turn, bool]]:
    """Each run of untimed turns becomes one turn that spans the gap between its timed neighbours."""
    runs = [(timed, list(run)) for timed, run in groupby(turns, _is_timed)]
    filled = []
    for index, (timed, run) in enumerate(runs):
        if timed:
            filled += [(turn, True) for turn in run]
        elif spoken := [turn for turn in run if turn.participant]:
            before = runs[index - 1][1][-1] if index else None
            start = (before.end or duration) if before else 0.0
            end = runs[index + 1][1][0].start or 0.0 if index + 1 < len(runs) else duration
            tokens = [token for turn in spoken for token in turn.tokens or []]
            transcribed = any(turn.tokens is not None for turn in spoken)
            start = min(start, end)
            filled.append((Turn(tokens if transcribed else None, start, max(end, start + _SHORTEST)), len(runs) == 1))
    return filled


def _without_overlaps(recording: str, placed: list[tuple[Turn, bool]], notes: list[Note]) -> list[tuple[Turn, bool]]:
    """No sound may be in two of the participant's turns: it would be recognised, and counted, twice."""
    result = [(replace(turn), timed) for turn, timed in placed]
    in_order = sorted((turn for turn, timed in result if timed and not turn.id), key=lambda turn: turn.start or 0)
    merged, previous = set(), None
    for turn in in_order:
        start, end = turn.start or 0.0, turn.end or math.inf
        reached = (previous.end or math.inf) if previous else 0.0
        if previous is None or start >= reached:
            previous = turn
        elif reached - start < min(_MOST_TRIMMED, (end - start) / 2):
            notes.append(Note(recording, "trimmed", "a turn that overlaps the end of the participant's one before"))
            turn.start, previous = reached, turn
        else:
            notes.append(Note(recording, "merged", "overlapping turns of the participant"))
            previous.end = None if math.inf in (end, reached) else max(end, reached)
            if turn.tokens is not None:
                previous.tokens = [*(previous.tokens or []), *turn.tokens]
            merged.add(id(turn))
    return [(turn, timed) for turn, timed in result if id(turn) not in merged]


def _detected_turns(recording: Recording, duration: float, notes: list[Note]) -> list[Turn]:
    spans = vad.phrases(vad.speech_in(recording.audio), 0, duration, gap=1.0)
    if not spans:
        notes.append(Note(recording.id, "kept whole", "no transcript or turn times, and no speech was detected"))
        return [Turn(None)]
    notes.append(Note(recording.id, "segmented", "no transcript or turn times, so everybody's detected speech is used"))
    return [Turn(None, round(start, 3), round(end, 3)) for start, end in spans]


def _check_length(recording: Recording, turns: list[Turn], duration: float) -> None:
    file = AudioSource.parse(recording.audio).location
    if 2 * sum((turn.start or 0) > duration for turn in turns) > len(turns):
        turns_of = recording.transcript or f"'{recording.id}'"
        raise UserError(f"{file}: ends before most turns of {turns_of} start; are the times in seconds?")
    words = sum(len(words_of(turn.tokens or [])) for turn in turns if not turn.id)
    if not can_be_said(words, duration):
        raise UserError(f"{file}: {duration:.1f} s cannot hold the {words} words of '{recording.id}'; is it whole?")


def to_utterances(recording: Recording, duration: float | None, notes: list[Note]) -> list[Utterance]:
    turns = recording.turns or _detected_turns(recording, duration or 0.0, notes)
    if duration is not None and not any(map(_is_timed, turns)) and not all(turn.participant for turn in turns):
        notes.append(Note(recording.id, "kept whole", "no turn times, so its audio includes the other speakers"))
    if duration is not None:
        _check_length(recording, turns, duration)
    placed = [(turn, True) for turn in turns] if duration is None else _fill_gaps(turns, duration)
    placed = [(turn, timed) for turn, timed in placed if turn.participant]
    if duration is not None:
        placed = _without_overlaps(recording.id, placed, notes)
    utterances = []
    for number, (turn, timed) in enumerate(placed, 1):
        speaker = turn.speaker or recording.speaker
        stem = recording.id if recording.id.startswith(speaker) else f"{speaker}-{recording.id}"
        name = turn.id or f"{stem}-{number:0{max(4, len(str(len(placed))))}}"
        if turn.tokens is not None and not words_of(turn.tokens) and not turn.id:
            notes.append(Note(name, "left out", "a turn with no spoken words"))
            continue
        flag = UNTRANSCRIBED if turn.tokens is None else "" if timed else UNTIMED
        utterance = Utterance(name, speaker, recording.id, turn.tokens or [], flag=flag)
        if not timed:
            notes.append(Note(name, "placed", "a turn with no times, given the gap between its neighbours"))
        if duration is not None:
            _set_times(utterance, turn, duration, notes)
        utterances.append(utterance)
    return utterances


def _set_times(utterance: Utterance, turn: Turn, duration: float, notes: list[Note]) -> None:
    start, end = turn.start or 0.0, duration if turn.end is None else turn.end
    if start > duration - _SHORTEST:
        notes.append(Note(utterance.id, "clamped", "a turn that starts after the end of the audio"))
        start, utterance.flag = max(0.0, duration - _SHORTEST), utterance.flag or UNTIMED
    elif end > duration + _ROUNDING:
        notes.append(Note(utterance.id, "clamped", "a turn that ends after the end of the audio"))
    whole = turn.end is None and not start and utterance.id == utterance.recording
    utterance.start, utterance.end = start, None if whole else min(end, duration)
