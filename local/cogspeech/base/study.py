"""A prepared corpus, as stage 1 leaves it under data/, and the splits that every later stage shares."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cogspeech.base.datadir import DataDir, Utterance, read_data_dir
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_json, read_rows
from cogspeech.base.privacy import MIN_PEOPLE
from cogspeech.base.tables import read_table

ALL = "all"  # a cross-validated corpus
NO_AUDIO = "no_audio"  # its recordings that lack audio while others have it; Kaldi cannot mix the two
TRAIN, DEV, TEST = "train", "dev", "test"
DEV_SHARE = 0.1
FEWEST_SPEAKERS = 5
RECORDING_COLUMNS = ("recording", "speaker", "label", "age", "sex", "education", "retraces")  # then the scores

type Portion = dict[Path, list[Utterance]]  # by data directory


@dataclass
class Split:
    """What one model is trained, tuned and tested on."""

    name: str
    train: Portion = field(default_factory=dict)
    dev: Portion = field(default_factory=dict)
    test: Portion = field(default_factory=dict)
    namesakes: list[Utterance] = field(default_factory=list)  # added, but under a dev or test person's id


def set_name(data_dir: Path) -> str:
    """A data directory's name under dump/ and in the results: an added one's has its corpus in it."""
    added = data_dir.parent.parent.name == "added"
    return f"added_{data_dir.parent.name}_{data_dir.name}" if added else data_dir.name


def utterances_in(portion: Portion) -> list[Utterance]:
    return [utterance for utterances in portion.values() for utterance in utterances]


def hold_out(names: Iterable[str], share: float = DEV_SHARE) -> set[str]:
    """A pseudo-random share of the names, at least one, that depends on nothing but the names."""
    ordered = sorted(set(names), key=lambda name: hashlib.sha256(name.encode()).digest())
    return set(ordered[: max(1, round(share * len(ordered)))]) if len(ordered) > 1 else set()


def dev_units(utterances: Sequence[Utterance]) -> dict[str, str]:
    """What each utterance is held out with: its speaker, unless losing one would cost too much training data."""
    by_speaker = len({u.speaker for u in utterances}) >= FEWEST_SPEAKERS
    return {u.id: u.speaker if by_speaker else u.id for u in utterances}


def fold_order(folds: Iterable[str]) -> list[str]:
    return sorted(set(folds), key=lambda fold: (len(fold), fold))


class Study:
    def __init__(self, root: Path) -> None:
        if not (root / "corpus.json").exists():
            raise UserError(f"{root}: no prepared corpus here; run stage 1")
        self.root = root
        summary = read_json(root / "corpus.json")
        self.lang: str = summary["lang"]
        self.sets: list[str] = summary["sets"]
        self.is_cross_validated = TRAIN not in self.sets
        self.test_sets = [name for name in self.sets if name not in (TRAIN, DEV)]
        self._data: dict[str, DataDir] = {}

    def data(self, name: str) -> DataDir:
        if name not in self._data:
            self._data[name] = read_data_dir(self.root / name)
        return self._data[name]

    @cached_property
    def recordings(self) -> list[dict[str, str]]:
        """Each recording's speaker, label, demographics and scores."""
        return read_rows(self.root / "recordings.tsv") if self.is_cross_validated else []

    @property
    def scores(self) -> list[str]:
        return [column for column in self.recordings[0] if column not in RECORDING_COLUMNS] if self.recordings else []

    def min_people(self, wanted: int = MIN_PEOPLE) -> int:
        """How many people must have used a word or phrase. Nothing is packed from a corpus of speech alone."""
        return wanted if self.is_cross_validated else 1

    @cached_property
    def folds(self) -> dict[str, str]:
        """Each person's fold. Keyed by person, so that nobody can be in two."""
        return read_table(self.root / "spk2fold") if self.is_cross_validated else {}

    def test_set_warning(self) -> str:
        """What to say where a fixed test set has no answers, so that the scores are not the test set's."""
        tested = [row for row in self.recordings if self.folds.get(row["speaker"]) == TEST]
        targets = [name for name in ("label", *self.scores) if any(row[name] for row in self.recordings)]
        if not tested or not (missing := [name for name in targets if not any(row[name] for row in tested)]):
            return ""
        return (
            f"The test set has no {' or '.join(missing)}, so the scores are from cross-validation on the other "
            "people: they are not the official test."
        )

    def fold_of(self, speaker: str) -> str:
        if not self.folds.get(speaker):
            raise UserError(f"{self.root / 'spk2fold'}: no fold for speaker '{speaker}'; add a line")
        return self.folds[speaker]

    def groups(self, count: int) -> dict[str, list[str]]:
        """The folds that each cross-fitted model is kept from, by the model's name."""
        if not self.is_cross_validated:
            return {"main": []}
        folds = fold_order(self.folds.values())
        if count == 0:  # one model, which learns from added corpora alone
            return {"main": folds}
        if count < 2:
            raise UserError("--asr_folds must be 2 or more: a model may not transcribe the people that it heard")
        count = min(count, len(folds))
        return {f"fold{number + 1}": folds[number::count] for number in range(count)}

    def split(self, name: str, count: int, extra: Sequence[Path] = ()) -> Split:
        """The named one of `count` cross-fitted splits. `extra` data directories join its training part."""
        split = self._own_split(name, count)
        # The same speaker id in an added corpus may well be the same person.
        unheard = {utterance.speaker for utterance in utterances_in(split.test) + utterances_in(split.dev)}
        for directory in extra:
            added = read_data_dir(directory).utterances
            split.train[directory] = [u for u in added if u.speaker not in unheard]
            split.namesakes += [u for u in added if u.speaker in unheard]
        if extra and not any(u.words and not u.flag for u in split.dev.get(self.root / self.sets[0], [])):
            self._borrow_dev(split, extra[-1])
        return split

    @staticmethod
    def _borrow_dev(split: Split, directory: Path) -> None:
        utterances = split.train[directory]
        units = dev_units(utterances)
        chosen = hold_out(units.values())
        split.dev = {directory: [u for u in utterances if units[u.id] in chosen]}
        split.train[directory] = [u for u in utterances if units[u.id] not in chosen]

    def _own_split(self, name: str, count: int) -> Split:
        split = Split(name)
        if not self.is_cross_validated:
            for portion, part in ((split.train, TRAIN), (split.dev, DEV), (split.test, TEST)):
                portion[self.root / part] = self.data(part).utterances
            return split
        held_out = self.groups(count)[name]
        dev_speakers = hold_out(speaker for speaker, fold in self.folds.items() if fold not in held_out)
        for part in self.sets:
            for utterance in self.data(part).utterances:
                in_test = self.fold_of(utterance.speaker) in held_out
                portion = split.test if in_test else split.dev if utterance.speaker in dev_speakers else split.train
                portion.setdefault(self.root / part, []).append(utterance)
        return split
