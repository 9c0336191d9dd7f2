"""Whisper, on CTranslate2.

Whisper pays for 30 seconds however short its input is, and invents text in silence. So only detected speech
is passed on, packed into full windows, and each word goes back to its turn by its time.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from cogspeech.asr.speech import Hypotheses, Speech
from cogspeech.asr.word_times import FRAME_SHIFT, log_energy, time_words
from cogspeech.base import vad
from cogspeech.base.audio import RATE, read_recording
from cogspeech.base.config import check_choice, check_positive
from cogspeech.base.ctm import TimedWord
from cogspeech.base.datadir import Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.progress import Progress
from cogspeech.base.text import is_han, tokenize, words_of

_WINDOW, _GAP = 30 * RATE, RATE // 5
_STEP = 0.02  # seconds of one encoder step
_MOST_TOKENS, _TOKENS_A_SECOND = 224, 10  # faster than anybody speaks: a hypothesis this long is a loop
_WORTH_RETRYING = 0.9  # seconds, margins included, of a piece that got no words
_MOST_WORKERS = 4  # windows side by side use cores better than threads within one, but a recording has few
_CPU_BATCH = 4  # larger ones are no faster there, and take gigabytes
_RECORDINGS_AT_ONCE = {"cpu": 2, "cuda": 8}


@dataclass
class WhisperConf:
    model: str = "openai/whisper-base"
    quantization: str = "int8"
    beam_size: int = 1
    batch_size: int = 16
    prompt: str = ""
    spell_numbers: bool = True

    def __post_init__(self) -> None:
        check_positive(self, "beam_size", "batch_size")
        check_choice("quantization", self.quantization, ("int8", "float16", "float32"))

    def fetch(self, directory: Path) -> None:
        """Convert the Hugging Face model into `directory`."""
        from ctranslate2.converters import TransformersConverter
        from transformers import AutoConfig, AutoTokenizer

        from cogspeech.base.hub import from_pretrained

        if from_pretrained(AutoConfig, self.model).model_type != "whisper":
            raise UserError(f"'{self.model}' is not a Whisper model; use one such as openai/whisper-base")
        scratch = directory.with_name("converting")
        TransformersConverter(self.model).convert(str(scratch), quantization=self.quantization, force=True)
        from_pretrained(AutoTokenizer, self.model).backend_tokenizer.save(str(scratch / "tokenizer.json"))
        shutil.rmtree(directory, ignore_errors=True)
        scratch.rename(directory)


@dataclass
class _Piece:
    """A stretch of speech inside one turn."""

    utterance: str
    start: float
    samples: np.ndarray
    speech: list[vad.Span]
    words: list[tuple[str, float]] = field(default_factory=list)  # with seconds into the piece

    def timed_words(self) -> list[TimedWord]:
        energy = log_energy(self.samples)
        edges = np.searchsorted(np.ravel(self.speech), self.start + FRAME_SHIFT * np.arange(len(energy)), "right")
        energy[edges % 2 == 0] = energy.min()  # a breath is loud, and still part of a pause
        frames = np.clip([round(at / FRAME_SHIFT) for _, at in self.words], 0, len(energy) - 1)
        return time_words(
            [(word, at, at) for (word, _), at in zip(self.words, frames, strict=True)], energy, self.start
        )


def _packed(pieces: list[_Piece]) -> list[list[_Piece]]:
    windows: list[list[_Piece]] = []
    room = 0
    for piece in pieces:
        if len(piece.samples) > room:
            windows.append([])
            room = _WINDOW
        windows[-1].append(piece)
        room -= len(piece.samples) + _GAP
    return windows


def _joined(window: list[_Piece]) -> np.ndarray:
    return np.concatenate([part for piece in window for part in (piece.samples, np.zeros(_GAP, np.int16))])[:_WINDOW]


def _moment(start: float, end: float, speech: np.ndarray) -> float:
    """When a token was being said. Its span takes in the silence before it, so its end is the surer side."""
    edges = speech.ravel()
    passed = int(np.searchsorted(edges, end))
    if passed and passed % 2 == 0 and edges[passed - 1] > start + 0.1:  # it runs on into the pause after its speech
        end = edges[passed - 1]
    return max((start + end) / 2, end - 0.2)


def _pieces(speech: Speech, utterances: list[Utterance]) -> Iterator[_Piece]:
    for utterance in utterances:
        entry = speech.data.audio[utterance.recording]
        samples = read_recording(entry)
        spans = vad.speech_in(entry)
        for start, end in vad.phrases(spans, utterance.start, utterance.end or len(samples) / RATE):
            if end - start >= 0.1:
                own = samples[round(start * RATE) : round(end * RATE)].copy()
                yield _Piece(utterance.id, start, own, vad.within(spans, start, end))


class WhisperTranscriber:
    def __init__(self, directory: Path, conf: WhisperConf, lang: str, ngpu: int = 0) -> None:
        import ctranslate2
        import tokenizers
        from faster_whisper.feature_extractor import FeatureExtractor
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        from cogspeech.base.jobs import cores

        if ngpu > ctranslate2.get_cuda_device_count():
            raise UserError(f"--ngpu {ngpu}, but CTranslate2 sees no GPU; use --ngpu 0 for the CPU")
        threads = int(os.environ.get("OMP_NUM_THREADS", cores()))
        self.workers = 1 if ngpu else min(threads, _MOST_WORKERS)
        self.model = ctranslate2.models.Whisper(
            str(directory), "cuda" if ngpu else "cpu", inter_threads=self.workers, intra_threads=threads // self.workers
        )
        if lang != "en" and not self.model.is_multilingual:
            raise UserError(f"'{conf.model}' knows English alone; use a model without .en")
        self.conf, self.lang, self.mel = conf, lang, FeatureExtractor(self.model.n_mels)
        vocabulary = tokenizers.Tokenizer.from_file(str(directory / "tokenizer.json"))
        self.tokenizer = Tokenizer(vocabulary, self.model.is_multilingual, "transcribe", lang)
        # "1920" does not tell which words were said.
        digits = [n for piece, n in vocabulary.get_vocab().items() if conf.spell_numbers and _is_number(piece)]
        self.suppressed = list(get_suppressed_tokens(self.tokenizer, [-1, *digits]))
        earlier = [self.tokenizer.sot_prev, *self.tokenizer.encode(f" {conf.prompt}")[-100:]] if conf.prompt else []
        self.prompt = [*earlier, *self.tokenizer.sot_sequence, self.tokenizer.no_timestamps]

    def _encode(self, waveforms: list[np.ndarray]) -> Any:
        from ctranslate2 import StorageView

        padded = (np.pad(wave / np.float32(32768), (0, _WINDOW - len(wave))) for wave in waveforms)
        mels = np.ascontiguousarray([self.mel(wave, 0) for wave in padded], np.float32)
        if self.model.device != "cpu":
            return self.model.encode(StorageView.from_array(mels))
        # A batch's attention weights overflow the processor's cache, which halves the speed.
        states = [np.array(self.model.encode(StorageView.from_array(mel[None]))) for mel in mels]
        return StorageView.from_array(np.concatenate(states))

    def _words(self, tokens: list[int], starts: np.ndarray, speech: np.ndarray) -> Iterator[tuple[str, float]]:
        """Normalised words, each with a moment at which it was being said. `speech` is (spans, 2), in seconds."""
        groups: list[tuple[str, float]] = []
        first = 0
        for text, part in zip(*self.tokenizer.split_tokens_on_unicode(tokens), strict=True):
            moment, first = _moment(starts[first], starts[first + len(part)], speech), first + len(part)
            if groups and not text.startswith(" ") and not is_han(text):
                groups[-1] = groups[-1][0] + text, groups[-1][1]
            else:
                groups.append((text, moment))
        return ((word, moment) for text, moment in groups for word in words_of(tokenize(text, self.lang)))

    def _decode(self, windows: list[list[_Piece]], last_try: bool) -> list[list[_Piece]]:
        """Fill in the pieces' words. Returns the windows that need another try."""
        waveforms = [_joined(window) for window in windows]
        limits = [min(_MOST_TOKENS, 8 + _TOKENS_A_SECOND * len(wave) // RATE) for wave in waveforms]
        encoded = self._encode(waveforms)
        results = self.model.generate(
            encoded,
            [self.prompt] * len(windows),
            beam_size=self.conf.beam_size,
            max_length=min(448, 2 * max(max(limits), len(self.prompt)) + 2),  # it writes half as many at most
            suppress_tokens=self.suppressed,
        )
        texts = [[token for token in result.sequences_ids[0] if token < self.tokenizer.eot] for result in results]
        looped = [len(tokens) >= limit - 1 for tokens, limit in zip(texts, limits, strict=True)]
        texts = [_without_loop(t[:n]) if loop else t for t, n, loop in zip(texts, limits, looped, strict=True)]
        frames = [max(16, len(wave) // self.mel.hop_length) for wave in waveforms]
        space = self.tokenizer.encode(" ")
        aligned = self.model.align(encoded, self.tokenizer.sot_sequence, [t or space for t in texts], frames)
        again = []
        for window, tokens, loop, alignment in zip(windows, texts, looped, aligned, strict=True):
            if loop and len(window) > 1:
                again += [window[: len(window) // 2], window[len(window) // 2 :]]
                continue
            positions, steps = np.array(alignment.alignments).T
            starts = _STEP * steps[np.searchsorted(positions, np.arange(len(tokens) + 1)).clip(max=len(steps) - 1)]
            offsets = np.cumsum([0, *(len(piece.samples) + _GAP for piece in window[:-1])]) / RATE
            speech = np.vstack([np.add(p.speech, at - p.start) for p, at in zip(window, offsets, strict=True)])
            for word, moment in self._words(tokens, starts, speech):
                number = np.searchsorted(offsets, moment + _GAP / RATE / 2, side="right") - 1
                window[number].words.append((word, moment - offsets[number]))
            missed = [piece for piece in window if not piece.words and len(piece.samples) > _WORTH_RETRYING * RATE]
            if missed and len(missed) < len(window) and not last_try:
                again.append(missed)
        return again

    def _fill(self, windows: list[list[_Piece]]) -> None:
        tries, most = 0, min(self.conf.batch_size, _CPU_BATCH) if self.model.device == "cpu" else self.conf.batch_size
        with ThreadPoolExecutor(self.workers) as pool:
            while windows:
                tries += 1
                batches = map(list, batched(windows, min(most, -(-len(windows) // self.workers))))
                windows = [w for again in pool.map(partial(self._decode, last_try=tries > 2), batches) for w in again]

    def transcribe(self, speech: Speech, job: int = 1, jobs: int = 1) -> Hypotheses:
        sittings = defaultdict(list)  # a speaker's turns in one recording, or all their one-utterance files
        for utterances in speech.data.by_recording().values():
            for utterance in utterances:
                sittings[utterance.speaker, "" if utterance.end is None else utterance.recording].append(utterance)
        groups = list(batched(sittings.values(), _RECORDINGS_AT_ONCE[self.model.device]))[job - 1 :: jobs]
        hypotheses: Hypotheses = defaultdict(list)
        progress = Progress(len(groups))
        for done, group in enumerate(groups, 1):
            windows = [window for utterances in group for window in _packed(list(_pieces(speech, utterances)))]
            self._fill(windows)
            for piece in (piece for window in windows for piece in window if piece.words):
                hypotheses[piece.utterance] += piece.timed_words()
            progress.update(done)
        return dict(hypotheses)


def _is_number(piece: str) -> bool:
    return piece.lstrip("Ġ").isdecimal()


def _without_loop(tokens: list[int]) -> list[int]:
    """Cut a hypothesis that ran to its limit back to the first round of the loop that it ends in."""
    for period in range(1, len(tokens) // 2):
        start = len(tokens) - period
        while start and tokens[start - 1] == tokens[start - 1 + period]:
            start -= 1
        if len(tokens) - start >= max(3 * period, 8):
            return tokens[: start + period]
    return tokens
