"""ESPnet's trainer, with bfloat16 on the CPU, progress lines, and checkpoints that survive a kill."""

import argparse
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from espnet2.asr.espnet_model import ESPnetASRModel
from espnet2.train.trainer import Trainer

from cogspeech.asr.batches import Batches
from cogspeech.asr.task import Task
from cogspeech.base import compute
from cogspeech.base.progress import Progress
from cogspeech.base.training import save_whole


def _use_cpu_bf16(model: ESPnetASRModel) -> None:
    """ESPnet's `use_amp` covers CUDA only. The losses stay in float32."""
    plain_forward = model.forward

    def forward(**batch: Any) -> Any:
        with compute.mixed_precision(torch.device("cpu")):
            return plain_forward(**batch)

    model.forward = forward
    for output in (model.ctc and model.ctc.ctc_lo, getattr(model.decoder, "output", None)):
        if output:
            output.register_forward_hook(lambda _module, _inputs, logits: logits.float())


def run_trainer(args: argparse.Namespace, train: Batches, dev: Batches) -> None:
    progress = Progress(args.max_epoch * train.per_epoch)

    class RecipeTrainer(Trainer):
        @staticmethod
        def resume(checkpoint: Path, model: torch.nn.Module, reporter: Any, **others: Any) -> None:
            Trainer.resume(checkpoint=checkpoint, model=model, reporter=reporter, **others)
            # The kill may have come between the checkpoint and the epoch's own file, which averaging needs.
            save_whole(model.state_dict(), checkpoint.with_name(f"{reporter.get_epoch()}epoch.pth"))

        @classmethod
        def train_one_epoch(cls, iterator: Iterable[Any], reporter: Any, **others: Any) -> bool:
            def counted() -> Iterator[Any]:
                for step, batch in enumerate(iterator):
                    epoch = reporter.get_epoch()
                    progress.update((epoch - 1) * train.per_epoch + step, f"epoch {epoch}/{args.max_epoch}")
                    yield batch

            return super().train_one_epoch(iterator=counted(), reporter=reporter, **others)

    class TrainingTask(Task):
        trainer = RecipeTrainer

        @classmethod
        def build_model(cls, args: argparse.Namespace) -> ESPnetASRModel:
            model = super().build_model(args)
            if not args.ngpu:
                _use_cpu_bf16(model)
            return model

        @classmethod
        def build_iter_factory(cls, mode: str, **_: Any) -> Batches:
            return train if mode == "train" else dev

    logging.getLogger().handlers.clear()  # ESPnet sets its log up only where nothing has logged yet
    with mock.patch.object(torch, "save", save_whole):
        TrainingTask.main(args)
