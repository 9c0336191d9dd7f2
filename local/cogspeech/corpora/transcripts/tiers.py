"""Tiers of Praat, ELAN and aligners: which of them hold speech, and whose."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from cogspeech.base.errors import UserError
from cogspeech.corpora.corpus import NOT_USED
from cogspeech.corpora.transcripts.intervals import are_words, without_markers
from cogspeech.corpora.transcripts.labels import carry_labels, take_labels
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import PARTICIPANT, plain_name

type Tiers = dict[str, list[Line]]  # by name

# The words of a tier's name that say what it holds, rather than who speaks.
_SPEECH = re.compile(
    r"words?|utt(?:erances?|s)?|sentences?|phrases?|turns?|ipus?|segments?|transcri\w+|text|tx|ortho?\w*|ort|mau|speech|"
    r"silences?|default|tier|track|labels?"
)
_NO_SPEECH = re.compile(
    r"phon(?:e|es|eme|emes|etic|s)?|syll\w*|kan|tones?|notes?|comments?|events?|noises?|gestures?|gaze|gloss\w*|"
    r"translations?|pos|mor|gra|tasks?|topics?|cod(?:es?|ing)|errors?|d[iy]sfluenc\w+|ref|id"
)
_REPEATED = 0.95  # of a tier's words lie in another's turns
_PHONE = re.compile(r"[A-Z]{1,2}[012]")


def by_tier(lines: Sequence[Line], names: Sequence[str]) -> Tiers:
    tiers: Tiers = {}
    for line, name in zip(lines, names, strict=True):
        tiers.setdefault(name, []).append(line)
    return tiers


def _speaker_of(tier: str) -> str:
    words = [word for word in re.split(r"[\s@_()-]+", tier) if word and not _SPEECH.fullmatch(word.lower())]
    return " ".join(words)


def _holds_speech(tier: str, lines: Sequence[Line]) -> bool:
    if any(map(_NO_SPEECH.fullmatch, plain_name(tier).split("_"))) or tier == "MAU":
        return False
    return 5 * sum(bool(_PHONE.fullmatch(line.text or "")) for line in lines) <= len(lines)


def _covering(lines: Sequence[Line], others: Sequence[Line]) -> list[Line | None]:
    """For each line, the one of `others` that its middle lies in."""
    ordered = sorted(others, key=lambda other: other.start or 0)
    starts, found = [other.start or 0 for other in ordered], []
    for line in lines:
        middle = ((line.start or 0) + (line.end or 0)) / 2
        before = bisect_right(starts, middle)
        found.append(ordered[before - 1] if before and middle <= (ordered[before - 1].end or 0) else None)
    return found


def _share_within(lines: Sequence[Line], others: Sequence[Line]) -> float:
    return sum(other is not None for other in _covering(lines, others)) / len(lines)


def _name_speakers(draft: Draft, tier: str, lines: list[Line]) -> list[Line]:
    if not (speaker := _speaker_of(tier)) or not draft.cast.is_speaker(speaker):
        labelled = take_labels(draft, lines)  # one tier for all: "INV: ..."
        if any(line.speaker for line in labelled):
            carry_labels(labelled)
            return labelled
    for line in lines:
        line.speaker = line.speaker or speaker
    return lines


def _drop(draft: Draft, tiers: Tiers, tier: str, reason: str) -> None:
    draft.note(NOT_USED, f"the tier '{tier}', {reason}")
    del tiers[tier]


def _drop_doubles(draft: Draft, tiers: Tiers) -> None:
    """An aligner's words repeat the turns that they were aligned from."""

    def person(line: Line) -> str:
        return PARTICIPANT if draft.cast.role(line.speaker) == PARTICIPANT else plain_name(line.speaker)

    for tier in sorted(tiers, key=lambda name: -len(tiers[name])):
        lines, own = tiers[tier], person(tiers[tier][0])
        worded = [name for name in tiers if name != tier and tiers[name][0].text is not None]
        rivals = [name for name in worded if not own or person(tiers[name][0]) in ("", own)]
        if lines[0].text is None or not rivals:
            continue
        within = _share_within(lines, [line for name in rivals for line in tiers[name]])
        if are_words(lines) and within >= _REPEATED:
            _drop(draft, tiers, tier, "which repeats another's words")
        elif own or within:
            raise UserError(
                f"{draft.path}: the tiers '{tier}' and '{rivals[0]}' both hold one speaker's text; "
                "put 'notes' in the name of the one that is not the transcript"
            )


def _stretches(draft: Draft, lines: list[Line]) -> list[Line]:
    """Less Audacity's point labels, which mark events."""
    kept = [line for line in lines if line.start is None or line.start != line.end]
    draft.no_speech["labels of single moments"] += len(lines) - len(kept)
    return kept


def lines_of(draft: Draft, tiers: Tiers) -> list[Line]:
    tiers = {tier: lines for tier in tiers if (lines := without_markers(draft, _stretches(draft, tiers[tier])))}
    for tier in [tier for tier in tiers if not _holds_speech(tier, tiers[tier])]:
        _drop(draft, tiers, tier, "which is no transcript")
    tiers = {tier: _name_speakers(draft, tier, lines) for tier, lines in tiers.items()}
    _drop_doubles(draft, tiers)
    # Tiers of times alone say who speaks in a tier of words that does not.
    worded = [line for lines in tiers.values() for line in lines if line.text is not None]
    stretches = [line for lines in tiers.values() for line in lines if line.text is None]
    if not worded:
        return stretches
    if (nameless := [line for line in worded if not line.speaker]) and (named := [s for s in stretches if s.speaker]):
        for line, stretch in zip(nameless, _covering(nameless, named), strict=True):
            line.speaker = stretch.speaker if stretch else ""
        return worded
    heard = {line.speaker for line in worded}
    return worded + [stretch for stretch in stretches if stretch.speaker and stretch.speaker not in heard]
