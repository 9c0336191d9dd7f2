"""Kaldi data directories, with the few extra tables that a study needs (docs/formats.md)."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from cogspeech.base.errors import UserError, raise_all
from cogspeech.base.tables import read_optional_table, read_table, write_table
from cogspeech.base.text import replace_words, words_of
from cogspeech.base.wav_scp import one_channel

UNTRANSCRIBED = "untranscribed"  # audio with no reference: decoded, never scored or trained on
UNTIMED = "untimed"  # its times are those of the gap between its neighbours
TABLES = (
    "wav.scp",
    "segments",
    "text",
    "text.punc",
    "utt2spk",
    "spk2utt",
    "utt2reco",
    "utt2flag",
    "utt2dur",
    "reco2dur",
)


@dataclass(slots=True)
class Utterance:
    id: str
    speaker: str
    recording: str
    tokens: list[str]  # words, marks and pauses
    start: float = 0.0
    end: float | None = None  # None: to the end of the recording
    flag: str = ""
    channel: int | None = None  # the fifth column of a user's `segments`, from 0

    @property
    def words(self) -> list[str]:
        return words_of(self.tokens)


@dataclass
class DataDir:
    utterances: list[Utterance] = field(default_factory=list)
    audio: dict[str, str] = field(default_factory=dict)  # recording -> wav.scp entry
    durations: dict[str, float] = field(default_factory=dict)

    def by_recording(self) -> dict[str, list[Utterance]]:
        """Each recording's utterances, in the order in which they were spoken."""
        groups = defaultdict(list)
        for utterance in sorted(self.utterances, key=lambda u: (u.recording, u.start, u.id)):
            groups[utterance.recording].append(utterance)
        return dict(groups)

    def seconds(self, utterance: Utterance) -> float:
        end = self.durations.get(utterance.recording, 0.0) if utterance.end is None else utterance.end
        return end - utterance.start

    def subset(self, utterances: Iterable[Utterance]) -> "DataDir":
        kept = list(utterances)
        recordings = {utterance.recording for utterance in kept}
        return DataDir(
            kept,
            {key: entry for key, entry in self.audio.items() if key in recordings},
            {key: seconds for key, seconds in self.durations.items() if key in recordings},
        )

    def with_channels_apart(self) -> "DataDir":
        """Each channel that `segments` names becomes a recording of its own."""
        apart = DataDir([], dict(self.audio), dict(self.durations))
        for utterance in self.utterances:
            if utterance.channel is not None:
                name = channel_name(utterance.recording, utterance.channel + 1)
                apart.audio[name] = one_channel(self.audio[utterance.recording], utterance.channel + 1)
                utterance = replace(utterance, recording=name, channel=None)
            apart.utterances.append(utterance)
        return apart.subset(apart.utterances)

    def speakers_sort_with_ids(self) -> bool:
        """Kaldi needs the order of utterances to be the order of their speakers too."""
        return all(a.speaker <= b.speaker for a, b in pairwise(sorted(self.utterances, key=lambda u: u.id)))

    def write(self, directory: Path) -> None:
        utterances = sorted(self.utterances, key=lambda u: u.id)
        by_speaker = defaultdict(list)
        for utterance in utterances:
            by_speaker[utterance.speaker].append(utterance.id)
        tables: dict[str, dict[str, object]] = {
            "text": {u.id: " ".join(u.words) for u in utterances},
            "utt2spk": {u.id: u.speaker for u in utterances},
            "spk2utt": {speaker: " ".join(ids) for speaker, ids in by_speaker.items()},
            "utt2flag": {u.id: u.flag for u in utterances if u.flag},
            "wav.scp": dict(self.audio),
        }
        if any(u.tokens != u.words for u in utterances):
            tables["text.punc"] = {u.id: " ".join(u.tokens) for u in utterances}
        if not self.audio:
            tables["utt2reco"] = {u.id: u.recording for u in utterances}
        elif any(u.end is not None or u.id != u.recording for u in utterances):
            tables["segments"] = {u.id: _segment(u) for u in utterances}
        if self.durations:
            tables["reco2dur"] = {key: _time(seconds) for key, seconds in self.durations.items()}
            tables["utt2dur"] = {u.id: _time(self.seconds(u)) for u in utterances}
        for name in TABLES:
            if tables.get(name):
                write_table(directory / name, tables[name])
            else:
                (directory / name).unlink(missing_ok=True)


def _time(seconds: float) -> str:
    return f"{seconds:.7f}".rstrip("0").rstrip(".")


def _segment(utterance: Utterance) -> str:
    end = -1 if utterance.end is None else _time(utterance.end)
    return (
        f"{utterance.recording} {_time(utterance.start)} {end} {'' if utterance.channel is None else utterance.channel}"
    )


def _parse_segment(value: str) -> tuple[str, float, float | None, int | None]:
    recording, start_text, end_text, *channel = value.split()
    start, end = float(start_text), float(end_text)
    if not (math.isfinite(end) and start >= 0 and (end > start or end == -1)):
        raise ValueError
    if len(channel) > 1 or not all(map(str.isdecimal, channel)):
        raise ValueError
    return recording, start, None if end == -1 else end, int(channel[0]) if channel else None


def channel_name(recording: str, channel: int) -> str:
    """The name of one channel of a recording, counting from 1."""
    return f"{recording}-ch{channel}"


def read_consistent(directory: Path) -> tuple[DataDir, list[str]]:
    """The utterances on which a directory's tables agree, and what is wrong with the others."""
    if not (directory / "utt2spk").is_file():
        raise UserError(f"{directory}: no utt2spk, so not a Kaldi data directory")
    speakers = read_table(directory / "utt2spk")
    audio, segments, text, rich, recordings, flags, durations = (
        read_optional_table(directory / name)
        for name in ("wav.scp", "segments", "text", "text.punc", "utt2reco", "utt2flag", "reco2dur")
    )
    per_utterance = {"text": text, "segments": segments} if segments else {"text": text, "wav.scp": audio}
    per_utterance = {name: table for name, table in per_utterance.items() if table}
    problems = [
        f"{directory / name}: '{key}' is not in utt2spk; add it there, or run utils/fix_data_dir.sh"
        for name, table in per_utterance.items()
        for key in sorted(table.keys() - speakers.keys())
    ]
    utterances = []
    for key, speaker in sorted(speakers.items()):
        if missing := next((name for name, table in per_utterance.items() if key not in table), None):
            problems.append(f"{directory / missing}: no line for '{key}'; add one, or run utils/fix_data_dir.sh")
            continue
        try:
            whole = recordings.get(key, key), 0.0, None, None
            recording, start, end, channel = _parse_segment(segments[key]) if segments else whole
        except ValueError:
            needs = "a recording, a start and a later end in seconds, and at most a channel from 0"
            problems.append(f"{directory / 'segments'}: '{key}' needs {needs}")
            continue
        if len(speaker.split()) != 1:
            problems.append(f"{directory / 'utt2spk'}: '{key}' needs exactly one speaker")
        elif (audio or segments) and not audio.get(recording):
            problems.append(f"{directory / 'wav.scp'}: no audio for recording '{recording}'; add a line for it")
        else:
            words = text.get(key, "").split()  # `text` decides the words, so that an edit to it reaches every stage
            tokens = replace_words(rich[key].split(), words_of(words)) if key in rich else words
            flag = flags.get(key, "") if text else UNTRANSCRIBED
            flag = "" if words and flag == UNTRANSCRIBED else flag
            utterances.append(Utterance(key, speaker, recording, tokens, start, end, flag, channel))
    try:
        seconds = {key: float(value) for key, value in durations.items()}
    except ValueError:
        raise UserError(f"{directory / 'reco2dur'}: each line needs a recording and its seconds") from None
    return DataDir([], audio, seconds).subset(utterances), problems


def read_data_dir(directory: Path) -> DataDir:
    data, problems = read_consistent(directory)
    raise_all(problems)
    return data
