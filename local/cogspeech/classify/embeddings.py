"""Pooled layers of frozen Hugging Face encoders, over an input of any length."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.utils._pytree import tree_map_only

from cogspeech.base import compute
from cogspeech.base.audio import RATE
from cogspeech.base.hub import from_pretrained
from cogspeech.base.text import PAUSES, UNKNOWN, sentences_of, written

_WINDOWS_AT_ONCE = 16
_WIDTH_STEP = 16  # the CPU kernels are compiled anew for each shape


def _keep_in_float32(layer: torch.nn.Module) -> None:
    """The top layer of a wav2vec2-like model has attention scores too large for bfloat16."""

    def cast(values: Any, dtype: torch.dtype) -> Any:
        return tree_map_only(torch.Tensor, lambda each: each.to(dtype) if each.is_floating_point() else each, values)

    layer.float().register_forward_pre_hook(lambda _, *given: cast(given, torch.float32), with_kwargs=True)
    layer.register_forward_hook(lambda _module, _inputs, outputs: cast(outputs, torch.bfloat16), prepend=True)


@lru_cache(maxsize=4)
def load_encoder(name: str, is_text: bool, ngpu: int) -> tuple[Any, Any]:
    import transformers

    device = compute.device(ngpu)
    dtype = torch.bfloat16 if compute.has_fast_bf16(device.type) else torch.float32
    # On a CPU, the fused attention kernel gains nothing from bfloat16, while plain products do.
    attention = "eager" if (device.type, dtype) == ("cpu", torch.bfloat16) else None
    model = from_pretrained(transformers.AutoModel, name, dtype=dtype, attn_implementation=attention)
    if model.config.is_encoder_decoder:
        model = model.encoder
    elif not is_text and dtype == torch.bfloat16:
        _keep_in_float32(model.encoder.layers[-1])
    reader = from_pretrained(transformers.AutoTokenizer if is_text else transformers.AutoFeatureExtractor, name)
    return model.to(device).eval(), reader


def _moments(blocks: Iterable[Sequence[torch.Tensor]]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each layer, from blocks of (steps, size) states a layer."""
    count, sums = 0, torch.zeros(())
    for layers in blocks:
        count += len(layers[0])
        floats = (layer.float() for layer in layers)
        sums = (
            sums + torch.stack([torch.stack([each.sum(dim=0), each.square().sum(dim=0)]) for each in floats]).double()
        )
    means, squares = (sums / count).cpu().unbind(dim=1)
    return means.float().numpy(), (squares - means**2).clamp(min=0).sqrt().float().numpy()


def _text_windows(tokenizer: Any, tokens: Sequence[str], size: int) -> list[list[int]]:
    """Whole sentences, as far as they fit. A pause is written as an ellipsis, which the encoder has met."""
    plain = {**dict.fromkeys(PAUSES, "..."), UNKNOWN: "(unclear)"}
    texts = [" " + written([plain.get(token, token) for token in sentence]) for sentence in sentences_of(tokens)]
    windows: list[list[int]] = [[]]
    for pieces in tokenizer(texts or [" ..."], add_special_tokens=False)["input_ids"]:
        for part in batched(pieces, size):
            if len(windows[-1]) + len(part) > size:
                windows.append([])
            windows[-1] += part
    return windows


@torch.inference_mode()
def embed_text(name: str, tokens: Sequence[str], window: int, ngpu: int) -> np.ndarray:
    model, tokenizer = load_encoder(name, True, ngpu)

    def blocks() -> Iterator[list[torch.Tensor]]:
        for rows in batched(_text_windows(tokenizer, tokens, window - 2), _WINDOWS_AT_ONCE):
            framed = [torch.tensor([tokenizer.cls_token_id, *row, tokenizer.sep_token_id]) for row in rows]
            ids, lengths = (part.to(model.device) for part in compute.pad(framed, tokenizer.pad_token_id))
            ids = functional.pad(ids, (0, -ids.shape[1] % _WIDTH_STEP), value=tokenizer.pad_token_id)
            inner = compute.length_mask(lengths - 1, ids.shape[1])
            inner[:, 0] = False
            mask = compute.length_mask(lengths, ids.shape[1])
            states = model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
            yield [layer[inner] for layer in states[1:]]

    return _moments(blocks())[0].ravel()


def _whisper_states(encoder: Any, features: torch.Tensor) -> list[torch.Tensor]:
    """Whisper's own forward pass insists on 30 seconds, whatever part of them is padding."""
    hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(features)))).transpose(1, 2)
    states = [hidden + encoder.embed_positions.weight[: hidden.shape[1]]]
    for layer in encoder.layers:
        states.append(layer(states[-1], None))
    return [hidden, *states[1:-1], encoder.layer_norm(states[-1])]


@torch.inference_mode()
def embed_speech(name: str, samples: np.ndarray, seconds: float, ngpu: int) -> tuple[np.ndarray, np.ndarray]:
    model, extractor = load_encoder(name, False, ngpu)

    def blocks() -> Iterator[list[torch.Tensor]]:
        for start, end in compute.even_windows(len(samples), round(seconds * RATE), RATE // 2):
            wave = np.pad(samples[start:end], (0, max(0, end - len(samples)))) / np.float32(32768)
            inputs = extractor(wave, sampling_rate=RATE, padding="longest", return_tensors="pt")
            values = inputs[extractor.model_input_names[0]].to(model.device, model.dtype)
            is_whisper = model.config.model_type == "whisper"
            states = (
                _whisper_states(model, values) if is_whisper else model(values, output_hidden_states=True).hidden_states
            )
            yield [layer[0] for layer in states]

    return _moments(blocks())
