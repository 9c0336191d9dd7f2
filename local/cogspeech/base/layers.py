"""Recurrent layers and dropout that are quick on a CPU, and that padding cannot affect."""

from typing import Any

import torch
from torch import nn


class _GruSteps(torch.autograd.Function):
    """The recurrence of several GRUs at once. torch has no fused GRU for the CPU, and autograd's
    record of each small step costs more than the arithmetic."""

    @staticmethod
    def forward(ctx: Any, inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        steps, stacks, batch, size = *inputs.shape[:3], inputs.shape[3] // 3
        states = inputs.new_zeros(steps + 1, stacks, batch, size)
        gates, news = torch.empty_like(inputs), torch.empty_like(states[1:])
        recurrent = weight.transpose(1, 2).contiguous()
        rows = (gates, gates[..., : 2 * size], *gates.split(size, 3), *inputs.split([2 * size, size], 3), news)
        for step, (all_gates, both, reset, update, candidate, gate_input, new_input, new) in enumerate(
            zip(*rows, strict=True)
        ):
            torch.baddbmm(bias, states[step], recurrent, out=all_gates)
            both.add_(gate_input).sigmoid_()
            torch.addcmul(new_input, reset, candidate, out=new).tanh_()
            torch.lerp(new, states[step], update, out=states[step + 1])
        ctx.save_for_backward(states, gates, news, weight)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, output_grads: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        states, gates, news, weight = ctx.saved_tensors
        reset, update, candidate = gates.chunk(3, dim=3)
        # Each gate's gradient is the state's gradient times a factor that is known beforehand.
        to_new = (1 - update) * (1 - news * news)
        to_reset, to_update = to_new * candidate * reset * (1 - reset), (states[:-1] - news) * update * (1 - update)
        grads = torch.stack([to_reset, to_update, to_new * reset], dim=3)
        flat = grads.flatten(3)
        state_grads = output_grads.clone(memory_format=torch.contiguous_format)
        for step in range(len(news) - 1, -1, -1):
            state_grad = state_grads[step]
            grads[step].mul_(state_grad.unsqueeze(2))
            if step:
                state_grads[step - 1].addcmul_(state_grad, update[step]).baddbmm_(flat[step], weight)
        by_stack = flat.transpose(0, 1).flatten(1, 2)
        weight_grad = by_stack.transpose(1, 2) @ states[:-1].transpose(0, 1).flatten(1, 2)
        bias_grad = by_stack.sum(dim=1, keepdim=True)
        grads[:, :, :, 2] = state_grads * to_new
        return flat, weight_grad, bias_grad


def run_rnns(layers: list[nn.RNNBase], inputs: list[torch.Tensor]) -> list[torch.Tensor]:
    """Each one-layer, batch-first RNN's outputs for its own input."""
    if not isinstance(layers[0], nn.GRU) or inputs[0].is_cuda:
        return [layer(values)[0] for layer, values in zip(layers, inputs, strict=True)]
    weights, recurrent, biases, recurrent_biases = zip(*(layer.parameters() for layer in layers), strict=True)
    projected = [nn.functional.linear(x.transpose(0, 1), w, b) for x, w, b in zip(inputs, weights, biases, strict=True)]
    with torch.autocast("cpu", enabled=False):
        stacked = torch.stack(projected, dim=1).to(recurrent[0].dtype)
        states = _GruSteps.apply(stacked, torch.stack(recurrent), torch.stack(recurrent_biases)[:, None])
    return list(states.permute(1, 2, 0, 3))


class BiRnn(nn.Module):
    """A bidirectional layer over padded sequences.

    Packed sequences miss the fused CPU kernels. Here the backward direction reads each sequence
    reversed in place, so that its padding comes last too.
    """

    def __init__(self, kind: type[nn.LSTM] | type[nn.GRU], input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = kind(input_size, hidden_size, batch_first=True)
        self.backwards = kind(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        batch, width, _ = inputs.shape
        steps = torch.arange(width, device=inputs.device)
        mirrored = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        rows = (mirrored + width * torch.arange(batch, device=inputs.device)[:, None]).flatten()

        def reverse(values: torch.Tensor) -> torch.Tensor:
            return _Permute.apply(values.reshape(batch * width, -1), rows).view(batch, width, -1)

        forwards, backwards = run_rnns([self.forwards, self.backwards], [inputs, reverse(inputs)])
        return forwards, reverse(backwards)


class _Permute(torch.autograd.Function):
    """A reordering of rows that is its own inverse, so its gradient needs no scatter."""

    @staticmethod
    def forward(ctx: Any, values: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        ctx.rows = rows
        return values.index_select(0, rows)

    @staticmethod
    def backward(ctx: Any, grads: torch.Tensor) -> tuple[torch.Tensor, None]:
        return grads.index_select(0, ctx.rows), None


def dropout(values: torch.Tensor, rate: float, training: bool) -> torch.Tensor:
    """torch's dropout draws a number for each value, which on a CPU takes longer than a small LSTM.
    This draws 64 bits for every four values."""
    if not training or not rate:
        return values
    bits = torch.empty(-(-values.numel() // 4), dtype=torch.int64, device=values.device).random_(-(2**63), None)
    kept = bits.view(torch.int16)[: values.numel()].view(values.shape) >= round(rate * 65536) - 32768
    return values * kept.to(values.dtype).mul_(1 / (1 - rate))
