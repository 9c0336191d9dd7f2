"""Finding a study's own recordings in an added corpus, under whatever name: ADReSS is renamed Pitt."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cogspeech.base.datadir import DataDir
from cogspeech.corpora.rhythm import sound_alike

_SHINGLE = 4  # words
_COMMON = 50  # a phrase in more recordings than this identifies none


@dataclass
class _Item:
    name: str
    speakers: set[str]
    shingles: set[int]
    audio: str
    seconds: float


def _items(data: DataDir) -> Iterator[_Item]:
    for name, utterances in data.by_recording().items():
        words = [word for utterance in utterances for word in utterance.words]
        starts = range(max(1, len(words) - _SHINGLE + 1) if words else 0)
        shingles = {hash(tuple(words[start : start + _SHINGLE])) for start in starts}
        yield _Item(
            name, {u.speaker for u in utterances}, shingles, data.audio.get(name, ""), data.durations.get(name, 0)
        )


def known_speakers(added: list[DataDir], own: list[DataDir]) -> dict[str, str]:
    """The speakers of `added` who have a recording that `own` has too, each with that recording's name there."""
    ours = sorted((item for data in own for item in _items(data)), key=lambda item: item.seconds)
    lengths = [item.seconds for item in ours]
    index = defaultdict(list)
    for number, item in enumerate(ours):
        for shingle in item.shingles:
            index[shingle].append(number)
    found: dict[str, str] = {}
    for item in (item for data in added for item in _items(data)):
        shared = Counter(n for shingle in item.shingles if len(hits := index.get(shingle, [])) <= _COMMON for n in hits)
        slack = 1.0 if item.seconds > 20 else 0.02
        as_long = range(bisect_left(lengths, item.seconds - slack), bisect_left(lengths, item.seconds + slack))
        nearest = sorted(as_long, key=lambda n: abs(lengths[n] - item.seconds))[:20] if item.audio else []
        for number in [*(n for n, _ in shared.most_common(5)), *nearest]:
            other = ours[number]
            fewer = min(len(item.shingles), len(other.shingles))
            if item.audio and other.audio:  # people who read the same text aloud are not the same person
                worth_hearing = not fewer or shared[number] > 0.3 * fewer or (number in nearest and item.seconds > 20)
                same = worth_hearing and sound_alike(item.audio, other.audio)
            else:
                same = fewer >= 10 and shared[number] > 0.8 * fewer
            if same:
                found |= dict.fromkeys(item.speakers, other.name)
                break
    return found
