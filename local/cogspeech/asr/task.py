"""ESPnet's ASR task with this recipe's encoders registered, and native confs checked."""

import argparse
import inspect
import pickle
from typing import Any, NoReturn

import torch
from espnet2.asr.espnet_model import ESPnetASRModel
from espnet2.tasks import asr
from espnet2.torch_utils.load_pretrained_model import load_pretrained_model

from cogspeech.asr.network import ENCODERS
from cogspeech.asr.specaug import DeltaSpecAug
from cogspeech.asr.teacher_forcing import FastRnnDecoder
from cogspeech.base.config import Conf, check_choice, check_keys
from cogspeech.base.errors import UserError
from cogspeech.base.progress import notice

asr.encoder_choices.classes |= ENCODERS
asr.specaug_choices.classes["delta_specaug"] = DeltaSpecAug

# Where the recipe's default is not ESPnet's. The last two keys are the recipe's own.
_DEFAULTS = {
    "use_tensorboard": False,
    "use_matplotlib": False,
    "num_att_plot": 0,
    "num_workers": 0,
    "use_preprocessor": False,
    "fold_length": [800],
    "best_model_criterion": [["valid", "loss", "min"]],
    "speaker_cmvn": False,
    "max_seconds": 60.0,
}
_SET_BY_RECIPE = {"token_type": "--token_type", "ngpu": "--ngpu", "input_size": "--fbank_config"}


class Task(asr.ASRTask):
    @classmethod
    def add_task_arguments(cls, parser: argparse.ArgumentParser) -> None:
        super().add_task_arguments(parser)
        parser.add_argument("--speaker_cmvn", type=asr.str2bool)
        parser.add_argument("--max_seconds", type=float)
        parser.set_defaults(**_DEFAULTS)

    @classmethod
    def build_model(cls, args: argparse.Namespace) -> ESPnetASRModel:
        model = super().build_model(args)
        if FastRnnDecoder.can_replace(model.decoder):
            model.decoder.__class__ = FastRnnDecoder
        return model


def _checked_value(action: argparse.Action, value: Any, source: object) -> Any:
    """ESPnet puts a conf's values in place unchecked; a wrong one would surface hours later."""
    if isinstance(action.default, dict) and not isinstance(value, dict | None):
        raise UserError(f"{source}: '{action.dest}' takes key: value pairs")
    if action.type in (int, float) and not isinstance(value, (int, action.type, list, type(None))):
        raise UserError(f"{source}: '{action.dest}' must be a{' whole' * (action.type is int)} number, not {value!r}")
    if action.choices and value is not None:
        try:
            check_choice(action.dest, str(value).lower(), (str(choice).lower() for choice in action.choices))
        except UserError as error:
            raise UserError(f"{source}: {error}") from None
        return None if str(value).lower() == "none" else value
    return {} if value is None and isinstance(action.default, dict) else value


def parse_conf(conf: Conf, source: object, **settings: Any) -> argparse.Namespace:
    """The arguments that `espnet2.bin.asr_train --config` would get from this conf."""
    parser = Task.get_parser()
    conf = {key: value for key, value in conf.items() if key != "backend"}
    actions = {action.dest: action for action in parser._actions}
    check_keys(conf, actions, source)
    for key in conf.keys() & _SET_BY_RECIPE:
        raise UserError(f"{source}: remove '{key}'; the option {_SET_BY_RECIPE[key]} sets it")
    args = parser.parse_args([])
    vars(args).update({key: _checked_value(actions[key], value, source) for key, value in conf.items()} | settings)
    if "decoder" not in conf and args.model_conf.get("ctc_weight") == 1:
        args.decoder = None
    for choices in Task.class_choices_list:
        if name := getattr(args, choices.name, None):
            parameters = inspect.signature(choices.get_class(name)).parameters
            if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
                check_keys(getattr(args, f"{choices.name}_conf"), parameters, f"{source}: {choices.name}_conf")
    return args


def _refuse(source: object, error: Exception) -> NoReturn:
    raise UserError(f"{source}: cannot build this model: {' '.join(str(error).split())}") from None


def check_model(args: argparse.Namespace, source: object) -> ESPnetASRModel:
    """Build the model and its optimiser once, so that a conf's faults show before any training."""
    try:
        model = Task.build_model(args)
        Task.build_optimizers(args, model)
    except (TypeError, ValueError, AssertionError, UserError) as error:
        _refuse(source, error)
    names = [name for name, _ in model.named_parameters()]
    for frozen in args.freeze_param:
        if not any(name == frozen or name.startswith(frozen + ".") for name in names):
            raise UserError(f"{source}: freeze_param '{frozen}' matches no weight, such as '{names[0]}'")
    return model


def check_init_param(model: ESPnetASRModel, args: argparse.Namespace, source: object) -> None:
    """ESPnet passes over tensors that it cannot place, even all of them. This spoils the model's weights."""
    for given in args.init_param:
        with torch.no_grad():
            for weight in model.parameters():
                weight.fill_(torch.nan)
        try:
            load_pretrained_model(given, model, args.ignore_init_mismatch)
        except (OSError, RuntimeError, AttributeError, TypeError, ValueError, pickle.UnpicklingError) as error:
            raise UserError(f"{source}: init_param '{given}': {' '.join(str(error).split())[:200]}") from None
        loaded = [not weight.isnan().all() for weight in model.parameters()]
        if not any(loaded):
            raise UserError(f"{source}: init_param '{given}' matches no weight of this model; check its keys and sizes")
        notice(f"init_param '{given}' gives {sum(loaded)} of the model's {len(loaded)} tensors")


def check_conf(conf: Conf, source: object, input_size: int) -> None:
    check_model(parse_conf(conf, source, token_list=["<blank>", "<unk>", "<sos/eos>"], input_size=input_size), source)
