"""What a model may see of a recording, and, apart from that, what it is to predict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cogspeech.base.ctm import TimedWord, pauses_after, read_ctm
from cogspeech.base.datadir import DataDir, Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.study import Study
from cogspeech.base.tables import read_table
from cogspeech.base.text import SENTENCE_ENDS, marks_of, pause_token, words_of

SENTENCE_PAUSE = 0.5  # seconds; where nothing else says where sentences end
LABEL = "label"


@dataclass(eq=False)
class Sample:
    recording: str
    speaker: str  # for grouping inner folds and counting who uses a word; never a feature
    tokens: list[str] = field(default_factory=list)
    audio: DataDir = field(default_factory=DataDir)  # the participant's turns in this one recording
    data_dir: Path = Path()


@dataclass
class Dataset:
    samples: list[Sample] = field(default_factory=list)
    truth: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # recording -> reason


def manual_tokens(utterances: Sequence[Utterance]) -> list[str]:
    """A transcript with no sentence ends of its own is split at its turns."""
    if any(token in SENTENCE_ENDS for utterance in utterances for token in utterance.tokens):
        return [token for utterance in utterances for token in utterance.tokens]
    return [token for utterance in utterances if utterance.words for token in [*utterance.tokens, "."]]


def recognised_tokens(words: Sequence[TimedWord], marks: Sequence[str] | None) -> list[str]:
    tokens: list[str] = []
    for position, (timed, pause) in enumerate(zip(words, pauses_after(words), strict=True)):
        is_pause = pause >= SENTENCE_PAUSE
        mark = "." * is_pause if marks is None else marks[position]
        tokens += filter(None, [timed.word, mark, pause_token(pause) if is_pause and position + 1 < len(words) else ""])
    return tokens


@dataclass
class Source:
    """Where the words come from: the manual transcripts, unless a recogniser's or a punctuator's output is given."""

    needs_audio: bool = False
    ctm: Path | None = None
    punctuated: Path | None = None


def _tokens_by_recording(data: DataDir, source: Source) -> Mapping[str, list[str]]:
    restored = {key: text.split() for key, text in read_table(source.punctuated).items()} if source.punctuated else None
    if source.ctm:
        return {
            name: recognised_tokens(words, None if restored is None else marks_of(restored[name]))
            for name, words in read_ctm(source.ctm).items()
        }
    return {name: manual_tokens(turns) for name, turns in data.by_recording().items()} if restored is None else restored


def load_dataset(study: Study, target: str, source: Source) -> Dataset:
    found: dict[str, Sample] = {}
    for name in study.sets:
        data = study.data(name)
        tokens = _tokens_by_recording(data, source)
        for recording, utterances in data.by_recording().items():
            if len({utterance.speaker for utterance in utterances}) > 1:
                raise UserError(
                    f"{study.root / name / 'utt2spk'}: recording '{recording}' has two speakers; give it one"
                )
            audio = DataDir(utterances)
            if recording in data.audio:
                audio.audio[recording], audio.durations[recording] = data.audio[recording], data.durations[recording]
            found[recording] = Sample(
                recording, utterances[0].speaker, tokens.get(recording, []), audio, study.root / name
            )
    dataset = Dataset()
    for row in study.recordings:
        sample = found.get(row["recording"])
        if not row.get(target):
            dataset.left_out[row["recording"]] = f"no {target}"
        elif sample is None:
            dataset.left_out[row["recording"]] = "no utterances"
        elif (source.needs_audio or source.ctm) and not sample.audio.audio:
            dataset.left_out[sample.recording] = "no audio"
        elif not (source.needs_audio or source.ctm or words_of(sample.tokens)):
            dataset.left_out[sample.recording] = "no transcript"
        else:  # where the recogniser heard nothing, the recording is still scored
            dataset.samples.append(sample)
            dataset.truth.append(row[target])
    return dataset
