"""A study's samples for one input, each with what is to be predicted for it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cogspeech.base.ctm import read_ctm
from cogspeech.base.datadir import DataDir
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows
from cogspeech.base.study import Study
from cogspeech.base.tables import read_table
from cogspeech.base.text import marks_of, words_of
from cogspeech.classify.samples import OtherTurn, Sample, manual_tokens, recognised_tokens
from cogspeech.classify.store import Store

LABEL = "label"
FACTS = ("age", "sex", "education")


@dataclass
class Dataset:
    samples: list[Sample] = field(default_factory=list)
    truth: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # recording -> reason


@dataclass
class Source:
    """An input by its name in the results: `manual`, `manual_punc`, `asr:TAG`, `audio`, `audio+manual`...

    Any other name stands for neither words nor sound.
    """

    name: str = "manual"
    ctm: Path | None = None
    punctuated: Path | None = None
    store: Store = field(default_factory=Store)

    @property
    def has_audio(self) -> bool:
        return self.name.startswith("audio")

    @property
    def is_recognised(self) -> bool:
        return self.name.removeprefix("audio+").startswith("asr")

    @property
    def has_text(self) -> bool:
        return self.is_recognised or self.name.removeprefix("audio+").startswith("manual")

    def for_added_corpus(self) -> "Source":
        """Stages 4 and 6 do not run on added corpora, so their own transcripts serve."""
        parts = ["audio"] * self.has_audio + ["manual"] * self.has_text
        return Source("+".join(parts), store=self.store)


def _tokens_by_recording(data: DataDir, source: Source) -> Mapping[str, list[str]]:
    restored = {key: text.split() for key, text in read_table(source.punctuated).items()} if source.punctuated else None
    if source.ctm:
        return {
            name: recognised_tokens(words, None if restored is None else marks_of(restored[name]))
            for name, words in read_ctm(source.ctm).items()
        }
    return {name: manual_tokens(turns) for name, turns in data.by_recording().items()} if restored is None else restored


def examiner_turns(study: Study) -> dict[str, list[OtherTurn]]:
    turns = defaultdict(list)
    for row in read_rows(study.root / "examiner.tsv"):
        start, end = (float(row[column]) if row[column] else None for column in ("start", "end"))
        turns[row["recording"]].append(OtherTurn(row["text"].split(), start, end))
    return turns


def load_samples(study: Study, source: Source) -> tuple[dict[str, Sample], dict[str, str]]:
    """The recordings that have this input, and why each other one does not."""
    samples, reasons = {}, {row["recording"]: "no utterances" for row in study.recordings}
    rows, examiner = {row["recording"]: row for row in study.recordings}, examiner_turns(study)
    for name in study.sets:
        data = study.data(name)
        tokens = _tokens_by_recording(data, source) if source.has_text else {}
        for recording, utterances in data.by_recording().items():
            if len({utterance.speaker for utterance in utterances}) > 1:
                raise UserError(
                    f"{study.root / name / 'utt2spk'}: recording '{recording}' has two speakers; give it one"
                )
            if (source.has_audio or source.is_recognised) and recording not in data.audio:
                reasons[recording] = "no audio"
            elif source.has_text and not source.is_recognised and not words_of(tokens.get(recording, [])):
                reasons[recording] = "no transcript"
            elif recording in rows:  # where the recogniser heard nothing, the recording is still scored
                sample = Sample(recording, utterances[0].speaker, tokens.get(recording, []), lang=study.lang)
                sample.facts = {fact: rows[recording].get(fact, "") for fact in FACTS}
                sample.examiner, sample.store = examiner[recording], source.store
                if source.has_audio:
                    entry, seconds = data.audio[recording], data.durations[recording]
                    sample.audio = DataDir(utterances, {recording: entry}, {recording: seconds})
                samples[recording] = sample
    return samples, reasons


def load_dataset(study: Study, target: str, source: Source) -> Dataset:
    (samples, reasons), dataset = load_samples(study, source), Dataset()
    for row in study.recordings:
        name = row["recording"]
        if row.get(target) and name in samples:
            dataset.samples.append(samples[name])
            dataset.truth.append(row[target])
        else:
            dataset.left_out[name] = reasons[name] if row.get(target) else f"no {target}"
    return dataset
