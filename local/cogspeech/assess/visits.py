"""New recordings, cut into turns as stage 1 does."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cogspeech.assess.pairing import Files
from cogspeech.base import audio, vad
from cogspeech.base.datadir import UNTRANSCRIBED, DataDir
from cogspeech.base.errors import UserError
from cogspeech.base.wav_scp import one_channel
from cogspeech.classify.samples import OtherTurn
from cogspeech.corpora.corpus import Note, ReadOptions, Recording, Transcript
from cogspeech.corpora.segmenting import to_utterances
from cogspeech.corpora.transcripts import read_transcript
from cogspeech.corpora.transcripts.turns import NO_LABEL


@dataclass(frozen=True)
class Given:
    """What the user says about the recordings."""

    channel: int = 0
    participant: str = ""
    examiner: str = ""
    facts: Mapping[str, float | None] = field(default_factory=dict)  # age and education


@dataclass
class Visit:
    name: str
    data: DataDir
    examiner: list[OtherTurn] = field(default_factory=list)
    all_speech: bool = False  # nothing said who speaks in the audio
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what reading the transcript left out or changed

    @property
    def is_transcribed(self) -> bool:
        return any(utterance.flag != UNTRANSCRIBED for utterance in self.data.utterances)


def _has_words(transcript: Transcript) -> bool:
    return any(turn.tokens is not None for turn in transcript.turns)


def _transcript(files: Files, options: ReadOptions, seconds: float | None) -> Transcript:
    """The transcript or, failing that, a segmentation file."""
    read = [read_transcript(path, files.name, options) for path in files.paths if path not in files.sounds]
    candidates = list(filter(_has_words, read)) or read
    if len(candidates) > 1:
        raise UserError(f"{files.name}: has {len(candidates)} transcripts; pass one")
    transcript = next(iter(candidates), Transcript())
    last = max((turn.end or 0 for turn in transcript.turns), default=0)
    if seconds and not _has_words(transcript) and 10 * seconds < last < 1010 * seconds:  # milliseconds, as in ADReSSo
        for turn in transcript.turns:
            turn.start, turn.end = (None if time is None else time / 1000 for time in (turn.start, turn.end))
    return transcript


def _worth_saying(notes: list[Note]) -> list[str]:
    who_speaks = ("the participant", "somebody else")
    changes = (
        note for note in notes if note.reason not in who_speaks and note.action not in ("segmented", "kept whole")
    )
    return list(dict.fromkeys(f"{note.action.capitalize()}: {note.reason}." for note in changes))


def read_visit(files: Files, lang: str, given: Given) -> Visit:
    for path in files.paths:
        if not path.is_file():
            raise UserError(f"{path}: no such file")
    audio.read_recording.cache_clear()  # the file may have been recorded anew under the same name
    vad.speech_in.cache_clear()
    sound = one_channel(str(files.sounds[0].absolute()), given.channel) if files.sounds else ""
    seconds = audio.probe(sound)[1] if sound else None
    transcript = _transcript(files, ReadOptions(lang, participant=given.participant, examiner=given.examiner), seconds)
    recording, notes = Recording("visit", "visit", transcript.turns, sound), transcript.notes
    if not (utterances := to_utterances(recording, seconds, notes) if sound or recording.turns else []):
        raise UserError(f"{files.paths[0]}: holds no speech by the participant")
    data = DataDir(utterances, {"visit": sound}, {"visit": seconds}) if seconds else DataDir(utterances)
    others = [OtherTurn([], turn.start, turn.end) for turn in recording.turns if not turn.participant]
    is_timed = any(turn.start is not None for turn in recording.turns)
    only_marks_sound = not _has_words(transcript) and any(note.item == NO_LABEL for note in notes)
    all_speech = bool(sound) and not given.channel and (not is_timed or only_marks_sound)
    facts = {name: str(value) for name, value in given.facts.items() if value is not None}
    return Visit(files.name, data, others, all_speech, facts, _worth_saying(notes))
