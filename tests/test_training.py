import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from cogspeech.base import training
from cogspeech.base.compute import length_mask
from cogspeech.base.layers import BiRnn, dropout


@pytest.mark.parametrize("kind", [nn.GRU, nn.LSTM])
def test_birnn_equals_torchs_packed_one_with_its_gradients(kind):
    torch.manual_seed(0)
    ours, theirs = BiRnn(kind, 3, 4).double(), kind(3, 4, batch_first=True, bidirectional=True).double()
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        mine.data.copy_(other.data)
    inputs, lengths = torch.randn(3, 6, 3, dtype=torch.double, requires_grad=True), torch.tensor([6, 1, 4])
    found = torch.cat(ours(inputs, lengths), dim=2) * length_mask(lengths, 6)[:, :, None]
    expected = pad_packed_sequence(theirs(pack_padded_sequence(inputs, lengths, True, False))[0], True)[0]
    torch.testing.assert_close(found, expected)
    grads = [
        torch.autograd.grad(out.sin().sum(), [inputs, *net.parameters()])
        for out, net in ((found, ours), (expected, theirs))
    ]
    torch.testing.assert_close(*grads)


def test_dropout_has_its_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(50_001, 4), 0.3, True)
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.3] * 4, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def fit(checkpoint, killed_at=None):
    torch.manual_seed(0)
    model, steps = nn.Linear(3, 1), []

    def loss(_):
        steps.append(1)
        if len(steps) == killed_at:
            raise KeyboardInterrupt
        return (model(torch.randn(8, 3)).float() - 1).square().mean()

    schedule, session = training.Schedule(5, 0.05, warmup=0.2), training.Session(checkpoint=checkpoint)
    scores = training.train(
        model, lambda _: range(4), loss, lambda: (-abs(model.bias.item() + 0.1),), schedule, session
    )
    return model, scores, len(steps)


def test_resuming_repeats_no_epoch_and_ends_at_the_same_best_one(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_WORTH_SAVING", 0)
    whole, scores, _ = fit(None)
    assert -abs(whole.bias.item() + 0.1) == max(scores)[0] > scores[-1][0]
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "state", killed_at=10)
    resumed, _, steps = fit(tmp_path / "state")
    assert steps == 12
    assert torch.equal(resumed.weight, whole.weight)
