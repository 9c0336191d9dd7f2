"""One recording under two people, which would be trained on and tested on at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from cogspeech.base import vad
from cogspeech.base.datadir import DataDir
from cogspeech.base.text import words_of
from cogspeech.corpora.corpus import Corpus, Note, Recording
from cogspeech.corpora.rhythm import likeness, outline

type Pair = tuple[Recording, Recording]

_CODEC_PADDING = 0.12  # seconds by which re-encoding can change a length
_LIKE_OUTLINE, _SAME_RHYTHM = 0.85, 0.8  # correlations
_TELLING_WORDS = 40  # two people do not say this many alike


def _same_transcripts(recordings: Sequence[Recording]) -> Iterator[Pair]:
    """The same words at length or, for a few words, the same file."""
    by_words = defaultdict(list)
    for recording in recordings:
        words = [word for turn in recording.turns if turn.participant for word in words_of(turn.tokens or [])]
        if words:
            by_words[" ".join(words)].append(recording)
    for text, group in by_words.items():
        owners: dict[object, Recording] = {}
        for member in group:
            if len(group) > 1 and member.transcript:
                is_short = len(text.split()) < _TELLING_WORDS
                content = member.transcript.read_bytes().translate(None, b" \t\r\n") if is_short else text
                yield owners.setdefault(content, member), member


def _same_sounds(recordings: Sequence[Recording], data: DataDir) -> Iterator[Pair]:
    """Only recordings of about one length are decoded, and only those with a like outline are compared in full."""
    owners: dict[str, Recording] = {}
    for recording in recordings:
        if (owner := owners.setdefault(recording.audio, recording)) is not recording:
            yield owner, recording
    ordered = sorted(owners.values(), key=lambda recording: data.durations[recording.id])
    runs = [ordered[:1]]
    for shorter, recording in pairwise(ordered):
        if data.durations[recording.id] - data.durations[shorter.id] > _CODEC_PADDING:
            runs.append([])
        runs[-1].append(recording)
    for run in (run for run in runs if len({recording.speaker for recording in run}) > 1):
        outlines = np.array([outline(recording.audio) for recording in run])
        for number, recording in enumerate(run):
            alike = outlines[:number] @ outlines[number]
            nearest = sorted(np.flatnonzero(alike > _LIKE_OUTLINE), key=lambda n: -alike[n])[:3]
            copies = (run[n] for n in nearest if likeness(run[n].audio, recording.audio)[0] > _SAME_RHYTHM)
            if original := next(copies, None):
                yield original, recording


def _turn_times(data: DataDir) -> dict[str, list[vad.Span]]:
    turns = data.by_recording()
    return {name: [(u.start, u.start + data.seconds(u)) for u in turns[name]] for name in turns}


def _share_speech(first: list[vad.Span], second: list[vad.Span]) -> bool:
    """Two people of one group session have turns of their own."""
    shared = sum(b - a for start, end in first for a, b in vad.within(second, start, end))
    return 2 * shared > min(sum(end - start for start, end in turns) for turns in (first, second))


def refuse_copies(corpus: Corpus, data: DataDir, source: object) -> None:
    """By their sound or, with no audio, by their transcripts."""
    heard, times = [r for r in corpus.recordings if r.id in data.audio], _turn_times(data)
    pairs = [(a, b, "audio") for a, b in _same_sounds(heard, data) if _share_speech(times[a.id], times[b.id])]
    pairs += [(a, b, "transcript") for a, b in _same_transcripts(corpus.recordings)]
    is_fitted = len({recording.speaker for recording in corpus.recordings}) > 2  # two people train nothing
    for first, second, what in pairs:
        if first.speaker == second.speaker:
            continue
        is_one_file = first.audio == second.audio if what == "audio" else first.transcript == second.transcript
        may_be_read_aloud = what == "transcript" and first.audio and second.audio
        if (is_fitted or is_one_file) and not may_be_read_aloud:
            corpus.problems.append(
                f"{source}: speakers '{second.speaker}' and '{first.speaker}' have the same {what}, "
                f"in '{second.id}' and '{first.id}'; keep one, or give both one speaker"
            )
        else:
            corpus.notes.append(Note(f"{first.id} and {second.id}", "kept", f"two people with the same {what}"))
