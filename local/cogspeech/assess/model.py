"""A packed model. It calls the code that the stages call."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError

from cogspeech.asr import backend_of
from cogspeech.asr.speech import Hypotheses, Speech, Transcriber
from cogspeech.asr.system import AsrSystem
from cogspeech.assess import storage
from cogspeech.assess.assessment import Assessment, Measure, Score
from cogspeech.assess.calibration import calibrated
from cogspeech.assess.pairing import Files, pair_files
from cogspeech.assess.transcript import sentences_with_times
from cogspeech.assess.visits import Given, Visit, read_visit
from cogspeech.base.ctm import TimedWord, as_written
from cogspeech.base.datadir import DataDir
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_json, read_text
from cogspeech.base.labels import YEAR_RANGES, control_class
from cogspeech.base.text import UNKNOWN, is_han, words_of
from cogspeech.classify import build_estimator
from cogspeech.classify.datasets import LABEL, Source
from cogspeech.classify.measures import all_measures, pauses_in, speech_by_stretch
from cogspeech.classify.samples import Sample, manual_tokens, recognised_tokens
from cogspeech.classify.store import Store

if TYPE_CHECKING:
    from cogspeech.classify.estimator import Estimator
    from cogspeech.punctuation.restoring import Restorer

FEWEST_SECONDS, FEWEST_WORDS = 6, 12
_PREFERRED = ("audio+manual", "manual", "audio+asr", "asr", "audio")


class Model:
    def __init__(self, directory: str | Path, ngpu: int = 0) -> None:
        self.directory, self.ngpu = Path(directory), ngpu
        if (self.directory / storage.NOT_PACKED).exists():
            raise UserError(
                f"{directory}: no model was packed: {read_text(self.directory / storage.NOT_PACKED).strip()}"
            )
        try:
            self.manifest: dict[str, Any] = read_json(self.directory / storage.MANIFEST)
            is_later, self.lang = self.manifest["format"] > storage.FORMAT, self.manifest["lang"]
        except (OSError, ValueError, KeyError, TypeError):
            raise UserError(f"{directory}: not a packed model; name the exp/model folder that stage 8 writes") from None
        if is_later:
            raise UserError(f"{directory} was packed by a later cogspeech; upgrade to use it")
        self._estimators: dict[str, Estimator] = {}

    def estimator(self, kind: str, target: str) -> "Estimator":
        if (name := self.manifest["inputs"][kind]["targets"][target]["file"]) not in self._estimators:
            try:
                saved = storage.load(self.directory / name)
            except (OSError, ValueError, SafetensorError):
                raise UserError(f"{self.directory / name}: missing or damaged; copy the model again") from None
            self._estimators[name] = build_estimator(saved["conf"], self.directory / name).restore(saved["state"])
        return self._estimators[name]

    def columns(self) -> list[str]:
        """The leading columns of a table of results, whichever recordings are refused."""
        targets = {
            name: details for each in self.manifest["inputs"].values() for name, details in each["targets"].items()
        }
        classes = [f"p_{name}" for name in targets.pop(LABEL, {}).get("classes", [])]
        scores = [name + part for name in targets for part in ("", "_low", "_high")]
        return ["recording", *classes, *scores, "input", "refused", "notes"]

    @cached_property
    def _transcriber(self) -> Transcriber:
        if "asr" not in self.manifest:
            raise UserError(f"{self.directory}: has no recogniser; pack a model from a corpus with audio")
        folder = self.directory / "asr"
        return AsrSystem(**self.manifest["asr"], lang=self.lang, model=folder, graph=folder).transcriber(self.ngpu)

    @cached_property
    def _restorer(self) -> "Restorer | None":
        if not (conf := self.manifest.get("punctuation")):
            return None
        from cogspeech.punctuation.restoring import Restorer

        return Restorer.load(conf, self.directory / "punctuation", self.ngpu)

    def _hear(self, visit: Visit, meanwhile: Callable[[], object]) -> Hypotheses:
        """Whisper needs neither torch nor the interpreter's lock, so other work, such as loading, runs beside it."""
        transcriber, speech = self._transcriber, Speech(visit.data)
        if backend_of(self.manifest["asr"]["conf"], self.directory) != "whisper":
            return transcriber.transcribe(speech)
        with ThreadPoolExecutor(1) as pool:
            aside = pool.submit(meanwhile)
            heard = transcriber.transcribe(speech)
        aside.result()
        return heard

    def _warm_up(self, kind: str, sample: Sample) -> None:
        """Load the models that this input needs."""
        for target in self.manifest["inputs"][kind]["targets"]:
            self.estimator(kind, target).warm_up(sample)
        _ = self._restorer

    def recognise(self, visit: Visit, meanwhile: Callable[[], object] = tuple) -> tuple[list[str], list[TimedWord]]:
        """The participant's punctuated tokens, and the times of their words."""
        heard = self._hear(visit, meanwhile)
        words = [as_written(word) for turn in visit.data.by_recording()["visit"] for word in heard.get(turn.id, [])]
        return recognised_tokens(words, self._restorer.marks(words) if words and self._restorer else None), words

    def _input_for(self, visit: Visit) -> str:
        for kind in (kind for kind in _PREFERRED if kind in self.manifest["inputs"]):
            if (kind == "manual" or visit.data.audio) and ("manual" not in kind or visit.is_transcribed):
                return kind
        missing = "a transcript" if visit.data.audio or "manual" in self.manifest["inputs"] else "audio"
        raise UserError(f"this model needs {missing}; put it beside this file, under the same name")

    def _check_words(self, tokens: list[str]) -> None:
        words = [word for word in words_of(tokens) if word != UNKNOWN]
        if len(words) < FEWEST_WORDS:
            raise UserError(f"only {len(words)} words by the participant; {FEWEST_WORDS} or more are needed")
        if (2 * sum(map(is_han, words)) > len(words)) != (self.lang == "zh"):
            raise UserError(f"the words are not in this model's language ({self.lang})")

    def _predict(self, kind: str, sample: Sample, result: Assessment) -> list[float] | None:
        """Fill in the probabilities and scores. Returns the first target's weight for each token."""
        weights = None
        for target, details in self.manifest["inputs"][kind]["targets"].items():
            estimator, column, towards = self.estimator(kind, target), 0, f"a higher {target}"
            if target == LABEL:
                classes, chances = (
                    details["classes"],
                    calibrated(estimator.predict_proba([sample])[0], details["calibration"]),
                )
                result.probabilities = dict(zip(classes, chances.tolist(), strict=True))
                column = max(range(len(classes)), key=lambda n: (classes[n] != control_class(classes), chances[n]))
                towards = f"'{classes[column]}'"
            else:
                value, reach = float(estimator.predict([sample])[0]), details["reach"]
                low, high = details["range"] or (details["seen"] if reach is None else (-math.inf, math.inf))
                reach = math.inf if reach is None else reach
                result.scores[target] = Score(value, max(low, value - reach), min(high, value + reach))
            if weights is None and (weights := estimator.token_weights(sample, column)):
                signed = f"Orange words pull the word n-gram model towards {towards}, and blue ones away."
                result.shading = "Darker words had more attention." if estimator.explain(sample) else signed
        return weights

    def assess_visit(self, visit: Visit) -> Assessment:
        kind, turns = self._input_for(visit), visit.data.by_recording()["visit"]
        source, result = Source(kind), Assessment(visit.name, input=kind, seconds=visit.data.durations.get("visit"))
        audio = replace(visit.data, utterances=turns) if visit.data.audio else DataDir()
        sample = Sample("visit", "visit", [], audio, self.lang, visit.examiner, visit.facts, Store(None, self.ngpu))
        if sample.entry:
            result.speech = [(start, end) for spans in speech_by_stretch(sample) for start, end in spans]
            result.pauses = pauses_in(sample)
        if kind != "manual" and (spoken := sum(end - start for start, end in result.speech)) < FEWEST_SECONDS:
            found = f"only {spoken:.1f} s of speech was" if spoken else "no speech was"
            raise UserError(f"{found} found; {FEWEST_SECONDS} s or more by the participant are needed")
        words: list[TimedWord] = []
        if visit.is_transcribed and not source.is_recognised:
            sample.tokens = manual_tokens(turns)
        elif "asr" in self.manifest:
            sample.tokens, words = self.recognise(visit, lambda: self._warm_up(kind, sample))
        if source.has_text:
            self._check_words(sample.tokens)
        shown = replace(sample, tokens=sample.tokens * source.has_text, audio=audio if source.has_audio else DataDir())
        weights = self._predict(kind, shown, result)
        result.transcript = sentences_with_times(sample.tokens, weights, words, turns if sample.entry else [])
        ranges, measures = (
            self.manifest["inputs"][kind]["control_ranges"],
            all_measures(sample, self.manifest["content_units"]),
        )
        result.measures = {name: Measure(v, *ranges.get(name, ())) for name, v in measures.items() if not math.isnan(v)}
        if visit.all_speech and kind != "manual":
            result.notes.append("All speech was scored, the examiner's too: nothing says who speaks when.")
        elif kind == "manual" and not visit.examiner:
            result.notes.append("All speech was scored: the transcript names no examiner.")
        result.notes += visit.notes
        return result

    def assess(
        self,
        *paths: str | Path,
        channel: int = 0,
        age: float | None = None,
        education: float | None = None,
        participant: str = "",
        examiner: str = "",
    ) -> Assessment:
        """Score one recording from its audio, its transcript or both. A refusal raises `UserError`."""
        files = Files(Path(paths[0]).stem, [Path(path) for path in paths])
        if len({path.stem for path in files.sounds}) > 1:
            raise UserError("these are several recordings; use assess_all")
        return self.assess_files(files, Given(channel, participant, examiner, {"age": age, "education": education}))

    def assess_files(self, files: Files, given: Given) -> Assessment:
        if missing := [name for name in self.manifest["needs"] if given.facts.get(name) is None]:
            raise UserError(
                f"this model adjusts for {' and '.join(missing)}; give {' and '.join(f'--{n}' for n in missing)}"
            )
        for name, (low, high) in YEAR_RANGES.items():
            if (years := given.facts.get(name)) is not None and not low <= years <= high:
                raise UserError(f"--{name} {years:g} is outside {low} to {high} years")
        try:
            return self.assess_visit(read_visit(files, self.lang, given))
        except OSError as error:
            raise UserError(f"{error.filename}: {error.strerror}") from None

    def try_files(self, files: Files, given: Given) -> Assessment:
        try:
            return self.assess_files(files, given)
        except UserError as error:
            return Assessment(files.name, refused=str(error))

    def assess_all(
        self, *paths: str | Path, channel: int = 0, participant: str = "", examiner: str = ""
    ) -> list[Assessment]:
        """Score every recording in these files and folders. A refused one has its reason in `refused`."""
        given = Given(channel, participant, examiner)
        return [self.try_files(files, given) for files in pair_files(map(Path, paths))]
