"""ESPnet's LSTM decoder with location-aware attention, trained without autograd's record of every step.

Autograd adds to each weight's gradient at each output step, which costs several times the arithmetic.
Here the steps carry only what the recurrence needs, and each weight's gradient is one product at the end.
"""

from typing import Any

import torch
from espnet2.asr.decoder.rnn_decoder import RNNDecoder
from torch.nn import functional

from cogspeech.asr.attention import SHARPNESS, has_location_attention
from cogspeech.base.compute import length_mask

_LARGE = 2**21  # weights of a layer; from here on, reading them is the cost, and bfloat16 halves it


def _times(rows: torch.Tensor, matrix: torch.Tensor) -> torch.Tensor:
    return rows @ matrix if rows.dtype == matrix.dtype else (rows.to(matrix.dtype) @ matrix).to(rows.dtype)


class _Steps(torch.autograd.Function):
    """Gates are in the order input, forget, output, candidate. A layer's weight takes [its input, its state]."""

    @staticmethod
    def forward(
        ctx: Any,
        encoded: torch.Tensor,  # (batch, width, size)
        keys: torch.Tensor,  # (batch, width, attention size)
        padding: torch.Tensor,
        filters: torch.Tensor,  # (taps, channels)
        to_keys: torch.Tensor,  # (channels, attention size)
        to_query: torch.Tensor,  # (units, attention size)
        to_energy: torch.Tensor,  # (attention size,)
        *layers: torch.Tensor,  # each layer's (steps, batch, gates) offsets, then its (inputs, gates) weight
    ) -> tuple[torch.Tensor, torch.Tensor]:
        (batch, width, _), new = encoded.shape, encoded.new_zeros
        gates, weights = [offsets.clone(memory_format=torch.contiguous_format) for offsets in layers[::2]], layers[1::2]
        steps, units, reach = len(gates[0]), len(to_query), len(filters) // 2
        padded = new(steps + 1, batch, width + 2 * reach)
        attention, windows = padded[:, :, reach : reach + width], padded.unfold(2, len(filters), 1)
        attention[0] = ~padding / (~padding).sum(dim=1, keepdim=True)
        located, hidden = new(steps, batch * width, filters.shape[1]), keys.new_empty(steps, *keys.shape)
        inputs, cells = (
            [new(steps + 1, batch, len(w)) for w in weights],
            [new(steps + 1, batch, units) for _ in weights],
        )
        flat_keys, closed = keys.flatten(0, 1), new(batch * width).masked_fill(padding.flatten(), -torch.inf)
        # Slicing costs as much as the arithmetic, so every step's views are made at once.
        states, feeds = (
            [each[..., -units:].unbind() for each in inputs],
            [each[..., :-units].unbind() for each in inputs],
        )
        parts = [
            list(zip(g, g[..., : 3 * units], *g.split(units, 2), rows, strict=False))
            for g, rows in zip(gates, inputs, strict=True)
        ]
        memories = [each.unbind() for each in cells]
        for step, (window, place, flat, cube, after) in enumerate(
            zip(windows, located, hidden.flatten(1, 2), hidden, attention[1:], strict=False)
        ):
            torch.addmm(flat_keys, torch.mm(window.flatten(0, 1), filters, out=place), to_keys, out=flat)
            cube.add_((states[0][step] @ to_query).unsqueeze(1)).sigmoid_()
            shares = torch.addmv(closed, flat, to_energy).view(batch, 1, width).softmax(dim=2)
            after.copy_(shares.squeeze(1))
            feed = torch.bmm(shares, encoded).squeeze(1)
            for layer, weight in enumerate(weights):
                both, sigmoids, write, keep, show, candidate, rows = parts[layer][step]
                feeds[layer][step].copy_(feed)
                both.add_(_times(rows, weight))
                sigmoids.sigmoid_()
                cell = torch.mul(keep, memories[layer][step], out=memories[layer][step + 1]).addcmul_(
                    write, candidate.tanh_()
                )
                feed = torch.mul(show, cell.tanh(), out=states[layer][step + 1])
        ctx.kept = (
            encoded,
            filters,
            to_keys,
            to_query,
            to_energy,
            padded,
            located,
            hidden,
            weights,
            gates,
            inputs,
            cells,
        )
        return inputs[-1][1:, :, -units:].clone(), inputs[0][:-1, :, :-units].clone()

    @staticmethod
    def backward(ctx: Any, state_grads: torch.Tensor, context_grads: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        encoded, filters, to_keys, to_query, to_energy, padded, located, hidden, weights, gates, inputs, cells = (
            ctx.kept
        )
        del ctx.kept
        (steps, batch, width, _), units, taps, new = hidden.shape, len(to_query), len(filters), encoded.new_zeros
        attention = padded[1:, :, taps // 2 : taps // 2 + width].contiguous()
        slopes = torch.ops.aten.sigmoid_backward(to_energy.expand_as(hidden), hidden)  # of the energy, by the sum
        location_slopes, query_back = slopes @ to_keys.T, to_query.T.contiguous()
        gate_grads, per_layer = [], []
        for gate, cell in zip(gates, cells, strict=True):
            # Each gate's gradient is the cell's, or the state's, times a factor that is known beforehand.
            (write, keep, show, candidate), squashed = gate.split(units, 2), cell[1:].tanh()
            factors = [candidate * write * (1 - write), cell[:-1] * keep * (1 - keep), squashed * show * (1 - show)]
            gate_grads.append(grads := torch.cat([*factors, write * (1 - candidate.square())], dim=2))
            per_layer.append(list(zip(grads, show * (1 - squashed.square()), keep, strict=True)))
        backs = [weight.T.contiguous() for weight in weights]
        state_grad, cell_grad = [new(batch, units) for _ in weights], [new(batch, units) for _ in weights]
        energy_grads, query_grads = new(steps, batch, width), new(steps, batch, 1, len(to_energy))
        context_grads = context_grads.clone(memory_format=torch.contiguous_format)
        spread = new(batch, width + taps - 1, taps)  # its diagonals sum to the gradient of the earlier attention
        diagonals = spread.as_strided((batch, width, taps), (spread.stride(0), taps, taps + 1))
        middle, mirrored = spread[:, taps // 2 : taps // 2 + width], filters.flip(0).T.contiguous()
        by_step = zip(
            state_grads, context_grads, attention, energy_grads, query_grads, slopes, location_slopes, strict=True
        )
        for step, (from_above, context, shares, energy, query, slope, location_slope) in reversed(
            list(enumerate(by_step))
        ):
            for layer in reversed(range(len(weights))):
                grads, to_cell, keep = per_layer[layer][step]
                state = state_grad[layer] + from_above
                cell = cell_grad[layer].addcmul_(state, to_cell)
                row_grads = _times(grads.mul_(torch.cat([cell, cell, state, cell], dim=1)), backs[layer])
                cell.mul_(keep)
                from_above, state_grad[layer] = row_grads.tensor_split([-units], dim=1)
            share_grads = (
                torch.bmm(context.add_(from_above).unsqueeze(1), encoded.mT).squeeze(1).add_(diagonals.sum(dim=2))
            )
            torch.mul(shares, share_grads, out=energy)
            energy.addcmul_(shares, energy.sum(dim=1, keepdim=True), value=-1)
            state_grad[0].addmm_(torch.bmm(energy.unsqueeze(1), slope, out=query).squeeze(1), query_back)
            middle.copy_(location_slope.mul_(energy.unsqueeze(2)) @ mirrored)
        hidden_grads = slopes.mul_(energy_grads.unsqueeze(3))
        pairs = zip(padded[:-1].unfold(2, taps, 1).split(16), location_slopes.split(16), strict=True)
        layer_grads = []
        for grads, rows, weight in zip(gate_grads, inputs, weights, strict=True):
            layer_grads += [grads, rows[:-1].flatten(0, 1).T.to(weight.dtype) @ grads.flatten(0, 1).to(weight.dtype)]
        return (
            attention.permute(1, 2, 0) @ context_grads.transpose(0, 1),
            hidden_grads.sum(dim=0),
            None,
            torch.stack([windows.flatten(0, 2).T @ grads.flatten(0, 2) for windows, grads in pairs]).sum(dim=0),
            located.flatten(0, 1).T @ hidden_grads.flatten(0, 2),
            inputs[0][:-1, :, -units:].flatten(0, 1).T @ query_grads.flatten(0, 2),
            energy_grads.flatten() @ hidden.flatten(0, 2),
            *layer_grads,
        )


class FastRnnDecoder(RNNDecoder):
    @staticmethod
    def can_replace(decoder: Any) -> bool:
        plain = has_location_attention(decoder) and decoder.dtype == "lstm"
        return plain and not decoder.dropout and not decoder.sampling_probability

    def forward(
        self, encoded: torch.Tensor, lengths: torch.Tensor, units: torch.Tensor, unit_counts: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        attention, size, kind = self.att_list[0], self.dunits, encoded.device.type
        exact = self.output.weight.dtype
        fast = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else exact

        def reordered(values: torch.Tensor) -> torch.Tensor:
            write_keep, candidate, show = values.split([2 * size, size, size])
            return torch.cat([write_keep, show, candidate])

        layers = []
        for number, cell in enumerate(self.decoder):
            weight, offsets = (
                reordered(torch.cat([cell.weight_ih, cell.weight_hh], dim=1)),
                reordered(cell.bias_ih + cell.bias_hh),
            )
            if number == 0:  # the true units are known beforehand, so their part needs no loop
                from_units, weight = weight.tensor_split([size], dim=1)
                offsets = functional.linear(self.embed(units.T), from_units, offsets).to(exact)
            weight = weight.to(fast if weight.numel() >= _LARGE else exact)
            layers += [offsets.expand(units.shape[1], len(units), -1), weight.T.contiguous()]
        # As in `attend`, the attention's tanh is a sigmoid of twice the sum.
        keys = 2 * attention.mlp_enc(encoded).to(exact)
        with torch.autocast(kind, enabled=False):
            states, contexts = _Steps.apply(
                encoded.to(exact).contiguous(),
                keys,
                ~length_mask(lengths, encoded.shape[1]),
                attention.loc_conv.weight.flatten(1).T,
                2 * attention.mlp_att.weight.T,
                2 * attention.mlp_dec.weight.T,
                2 * SHARPNESS * attention.gvec.weight[0],  # its bias moves every energy alike
                *layers,
            )
        logits = self.output(torch.cat([states, contexts], dim=2) if self.context_residual else states).transpose(0, 1)
        return (logits * length_mask(unit_counts, units.shape[1])[:, :, None]).contiguous(), unit_counts
