"""A pretrained CTC model from the Hugging Face hub, such as wav2vec2, as it is or fine-tuned on one split."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoFeatureExtractor, AutoModelForCTC, AutoTokenizer

from cogspeech.asr import WEIGHTS
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.asr.decoding import Heard
from cogspeech.asr.speech import Speech
from cogspeech.asr.tokens import BLANK, SPACE, Tokens, spoken_words, why_unusable
from cogspeech.asr.word_times import FRAME_SHIFT, log_energy
from cogspeech.base import compute
from cogspeech.base.audio import RATE
from cogspeech.base.config import check_positive
from cogspeech.base.datadir import Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.hub import from_pretrained
from cogspeech.base.progress import Progress, notice
from cogspeech.base.text import UNKNOWN
from cogspeech.base.training import Schedule, Session, train

_LONGEST = 30 * RATE  # attention's cost grows with the square of this
_SHORTEST = RATE // 4
_LENGTH_STEP = RATE // 4  # the CPU kernels are compiled anew for each shape

type Example = tuple[np.ndarray, list[int]]


@dataclass
class Wav2Vec2Conf:
    model: str = "facebook/wav2vec2-base-960h"
    epochs: int = 0
    learning_rate: float = 0.00005
    batch_seconds: float = 30.0

    def __post_init__(self) -> None:
        check_positive(self, "learning_rate", "batch_seconds")


class Wav2Vec2:
    def __init__(self, source: str, conf: DecodeConf | None = None, ngpu: int = 0) -> None:
        self.conf, self.device = conf or DecodeConf(), compute.device(ngpu)
        self.model = from_pretrained(AutoModelForCTC, source, dtype=torch.float32, mask_time_prob=0.0).to(self.device)
        self.tokenizer, self.extractor = (
            from_pretrained(kind, source) for kind in (AutoTokenizer, AutoFeatureExtractor)
        )
        names = {self.tokenizer.pad_token: BLANK, self.tokenizer.unk_token: UNKNOWN}
        names[self.tokenizer.word_delimiter_token] = SPACE
        ids = self.tokenizer.get_vocab()
        names |= {piece: piece.lower() for piece in sorted(ids) if len(piece) == 1 and piece not in names}
        self.columns = [ids[piece] for piece in names]  # the blank comes first in this recipe
        self.tokens = Tokens("char_then_space", list(names.values()))

    def _log_probabilities(self, waveforms: list[np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = self.extractor(
            [wave / np.float32(32768) for wave in waveforms],
            sampling_rate=RATE,
            padding=True,
            pad_to_multiple_of=_LENGTH_STEP,
            return_tensors="pt",
        )
        with compute.mixed_precision(self.device):
            logits = self.model(**inputs.to(self.device)).logits.float()
        shares = torch.tensor([len(wave) / inputs["input_values"].shape[1] for wave in waveforms])
        return logits[:, :, self.columns].log_softmax(dim=2), (shares * logits.shape[1]).ceil().long()

    @torch.no_grad()
    def hear(
        self, speech: Speech, wanted: list[Utterance], search: bool, job: int = 1, jobs: int = 1
    ) -> Iterator[Heard]:
        mine = set(sorted({utterance.recording for utterance in wanted})[job - 1 :: jobs])
        wanted = [utterance for utterance in wanted if utterance.recording in mine]
        progress = Progress(len(wanted))
        for done, (utterance, samples) in enumerate(speech.waveforms(wanted), 1):
            if len(samples) >= _SHORTEST:
                parts = (
                    self._log_probabilities([part]) for part in np.array_split(samples, -(-len(samples) // _LONGEST))
                )
                scores = torch.cat([values[0, : steps[0]] for values, steps in parts]).cpu().numpy()
                yield Heard(utterance, scores, len(scores), log_energy(samples), FRAME_SHIFT)
            progress.update(done)

    def _examples(self, portion: list[Speech], lang: str) -> list[Example]:
        examples, count = [], 0
        for speech in portion:
            for utterance, samples in speech.waveforms(speech.data.utterances):
                words, count = spoken_words(utterance.words, lang), count + 1
                spelled = not why_unusable(utterance, words) and all(map(self.tokens.can_spell, words))
                if spelled and _SHORTEST <= len(samples) <= _LONGEST:
                    examples.append((samples.copy(), self.tokens.encode(words)))
        if not examples:
            raise UserError("no transcribed, timed speech that this model's characters can spell; set 'epochs: 0'")
        if count > len(examples):
            notice(f"{count - len(examples)} utterances are not trained on: unusable text, or not 0.25 to 30 s long")
        return examples

    def _loss(self, batch: list[Example]) -> torch.Tensor:
        scores, steps = self._log_probabilities([samples for samples, _ in batch])
        labels, lengths = compute.pad([torch.tensor(units) for _, units in batch])
        return functional.ctc_loss(scores.transpose(0, 1), labels.to(self.device), steps, lengths, zero_infinity=True)

    def fine_tune(self, conf: Wav2Vec2Conf, training: list[Speech], dev: list[Speech], lang: str, out: Path) -> None:
        def in_batches(examples: list[Example]) -> list[list[Example]]:
            groups = compute.batches_by_length([len(wave) for wave, _ in examples], round(conf.batch_seconds * RATE))
            return [[examples[index] for index in group] for group in groups]

        def shuffled(chance: random.Random) -> list[list[Example]]:
            np.random.seed(chance.getrandbits(32))  # LayerDrop draws from NumPy in some of these models
            return chance.sample(batches, len(batches))

        batches, dev_batches = (in_batches(self._examples(portion, lang)) for portion in (training, dev))
        self.model.freeze_feature_encoder()
        train(
            self.model,
            shuffled,
            self._loss,
            lambda: (-sum(float(self._loss(batch)) * len(batch) for batch in dev_batches),),
            Schedule(conf.epochs, conf.learning_rate, warmup=0.1, clip=1.0),
            Session(self.device, 0, out / "checkpoint.pt", Progress(1).update),
        )
        self.save(out)

    def save(self, directory: Path) -> None:
        for part in (self.tokenizer, self.extractor, self.model):
            part.save_pretrained(directory / "saving")
        for path in sorted((directory / "saving").iterdir(), key=lambda path: path.name == WEIGHTS):  # it marks the end
            path.replace(directory / path.name)
        (directory / "saving").rmdir()
