"""Stage 3: train one recogniser on one split."""

import argparse
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file

from cogspeech.asr import FEWEST_FRAMES, WEIGHTS
from cogspeech.asr.batches import Batches, Example
from cogspeech.asr.task import check_init_param, check_model, parse_conf
from cogspeech.asr.tokens import Tokens, spoken_words, why_unusable
from cogspeech.asr.trainer import run_trainer
from cogspeech.base import compute
from cogspeech.base.config import Conf
from cogspeech.base.errors import UserError
from cogspeech.base.files import replacing, write_rows
from cogspeech.base.privacy import shared_terms
from cogspeech.base.progress import notice
from cogspeech.base.study import NO_AUDIO, Portion, Split
from cogspeech.base.text import is_han
from cogspeech.features.fbank import Fbank
from cogspeech.features.store import feature_dir, open_features


@dataclass
class Recipe:
    """What run.sh's options decide, as against the conf."""

    dump: Path
    fbank: Fbank
    speeds: list[str]
    token_type: str
    nbpe: int
    lang: str
    ngpu: int
    min_people: int = 1


class _Selection:
    """Turns utterances into examples, and keeps the reason for each one that cannot be used."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.left_out: dict[str, str] = {}

    def transcripts(self, portion: Portion) -> dict[Path, dict[str, list[str]]]:
        usable: dict[Path, dict[str, list[str]]] = {}
        for directory, utterances in portion.items():
            for utterance in utterances if directory.name != NO_AUDIO else []:
                words = spoken_words(utterance.words, self.recipe.lang)
                if reason := why_unusable(utterance, words):
                    self.left_out[utterance.id] = reason
                else:
                    usable.setdefault(directory, {})[utterance.id] = words
        return usable

    def examples(
        self, portion: Portion, speeds: list[str], tokens: Tokens, args: argparse.Namespace, steps_per_frame: float
    ) -> dict[str, Example]:
        examples = {}
        for number, (directory, transcripts) in enumerate(self.transcripts(portion).items()):
            for speed in speeds:
                where = feature_dir(self.recipe.dump, directory, speed)
                features = open_features(where, portion[directory], args.speaker_cmvn)
                for key, words in transcripts.items():
                    example = Example(features, key, tokens.encode(words))
                    if example.frames * self.recipe.fbank.frame_shift / 1000 > args.max_seconds:
                        self.left_out[key] = "longer than max_seconds"
                    elif example.frames < FEWEST_FRAMES or example.ctc_steps > example.frames * steps_per_frame:
                        self.left_out[key] = "more labels than frames"
                    else:
                        examples[f"{number}-sp{speed}-{key}"] = example
        return examples


def _steps_per_frame(model: torch.nn.Module, input_size: int, frames: int = 240) -> float:
    with torch.no_grad():
        _, steps = model.eval().encode(torch.randn(1, frames, input_size), torch.tensor([frames]))  # type: ignore[operator]
    return int(steps) / frames


def _keep_final_model(args: argparse.Namespace, directory: Path) -> None:
    """Save the average of the best epochs in a format that runs no code, and drop the optimiser's state."""
    phase, metric, _ = args.best_model_criterion[0]
    average = directory / f"{phase}.{metric}.ave.pth"
    if not average.exists():
        raise UserError(f"best_model_criterion: this model reports no '{metric}' for '{phase}'; use [valid, loss, min]")
    weights = {name: tensor.contiguous().clone() for name, tensor in torch.load(average, "cpu").items()}
    history = torch.load(directory / "checkpoint.pth", "cpu", weights_only=False)["reporter"]["stats"]
    epochs = [
        {
            "fold": directory.name,
            "epoch": epoch,
            "train_loss": stats["train"]["loss"],
            "dev_loss": stats["valid"]["loss"],
        }
        for epoch, stats in history.items()
    ]
    write_rows(directory / "epochs.tsv", list(epochs[0]), epochs)
    with replacing(directory / WEIGHTS) as scratch:
        save_file(weights, scratch)
    (directory / "checkpoint.pth").unlink()
    shutil.rmtree(directory / "shapes")


def _may_be_packed(word: str, shared: set[str], token_type: str) -> list[str]:
    """What the tokens may learn from a word. Of a rare one only its letters; a Chinese character is a word itself."""
    if word in shared:
        return [word]
    if token_type == "word" or is_han(word):
        return []
    return list(word)


def _train_tokens(selection: _Selection, split: Split, recipe: Recipe) -> Tokens:
    usable = selection.transcripts(split.train)
    spoken = [(u.speaker, usable[at][u.id]) for at in usable for u in split.train[at] if u.id in usable[at]]
    if not spoken:
        raise UserError(f"{split.name}: no transcribed, timed speech to train on; add some with --asr_data")
    people, sentences = zip(*spoken, strict=True)
    if recipe.min_people == 1:
        return Tokens.train(recipe.token_type, sentences, recipe.nbpe)
    shared = shared_terms(people, sentences, recipe.min_people)
    learned = [
        [part for word in words for part in _may_be_packed(word, shared, recipe.token_type)] for words in sentences
    ]
    if not any(learned):
        raise UserError(f"{split.name}: no word was used by {recipe.min_people} training people; add people")
    return Tokens.train(recipe.token_type, learned, recipe.nbpe)


def train(conf: Conf, source: object, split: Split, recipe: Recipe, directory: Path) -> None:
    compute.device(recipe.ngpu)
    selection = _Selection(recipe)
    selection.left_out |= {u.id: "added under the id of a dev or test person" for u in split.namesakes}
    tokens = _train_tokens(selection, split, recipe)
    tokens.save(directory)
    args = parse_conf(
        conf,
        source,
        output_dir=str(directory),
        token_list=tokens.units,
        token_type=recipe.token_type,
        bpemodel=str(directory.absolute() / "bpe.model") if tokens.pieces else None,
        input_size=recipe.fbank.size,
        ngpu=recipe.ngpu,
        resume=True,
    )
    if isinstance(args.keep_nbest_models, int):  # ESPnet averages nothing when it has fewer epochs than this
        args.keep_nbest_models = min(args.keep_nbest_models, args.max_epoch)
    model = check_model(args, source)
    steps_per_frame = _steps_per_frame(model, args.input_size) if model.ctc else 1.0
    check_init_param(model, args, source)
    del model
    train_examples = selection.examples(split.train, recipe.speeds, tokens, args, steps_per_frame)
    dev_examples = selection.examples(split.dev, ["1.0"], tokens, args, steps_per_frame)
    left_out = [{"utterance": key, "reason": reason} for key, reason in sorted(selection.left_out.items())]
    write_rows(directory / "left_out.tsv", ["utterance", "reason"], left_out)
    if left_out:
        counts = ", ".join(f"{count} {reason}" for reason, count in Counter(selection.left_out.values()).items())
        notice(f"left out of training: {counts} ({directory / 'left_out.tsv'})")
    if not train_examples or not dev_examples:
        raise UserError(f"{split.name}: no usable training or dev speech; the reasons are in {directory}/left_out.tsv")

    train_batches = Batches(train_examples, args, directory / "shapes/train", training=True)
    dev_batches = Batches(dev_examples, args, directory / "shapes/dev", training=False)
    if args.scheduler == "onecyclelr":
        steps = args.max_epoch * max(1, train_batches.per_epoch // args.accum_grad)
        args.scheduler_conf = {"total_steps": steps + 1} | args.scheduler_conf
    run_trainer(args, train_batches, dev_batches)
    _keep_final_model(args, directory)
