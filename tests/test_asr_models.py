import copy

import pytest
import torch
from espnet2.legacy.nets.batch_beam_search import BatchBeamSearch
from espnet2.legacy.nets.beam_search import BeamSearch
from espnet2.legacy.nets.pytorch_backend.rnn.attentions import AttLoc

from cogspeech.asr.attention import RnnBatchScorer
from cogspeech.asr.specaug import DeltaSpecAug
from cogspeech.asr.task import check_conf, check_model, load_weights, parse_conf
from cogspeech.base.config import load_conf
from cogspeech.base.errors import UserError
from helpers import ROOT

UNITS = ["<blank>", "<unk>", *"abcdef", "<sos/eos>"]


def build(name, overrides=""):
    torch.manual_seed(0)
    conf = load_conf(ROOT / f"conf/{name}.yaml", overrides)
    return check_model(parse_conf(conf, name, token_list=UNITS, input_size=120), name)


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("conf/asr_*.yaml")))
def test_every_conf_takes_a_training_step(name):
    model = build(name)
    loss = model(
        torch.randn(2, 48, 120), torch.tensor([48, 40]), torch.tensor([[2, 3], [4, -1]]), torch.tensor([2, 1])
    )[0]
    loss.backward()
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in model.encoder.parameters())


@pytest.mark.parametrize("name", ["asr_tdnn_lstm_small", "asr_las_small"])
@torch.no_grad()
def test_padding_does_not_change_the_encoding(name):
    model, speech = build(name).eval(), torch.randn(2, 90, 120)
    together, lengths = model.encode(speech, torch.tensor([90, 41]))
    alone, _ = model.encode(speech[1:, :41], torch.tensor([41]))
    torch.testing.assert_close(together[1, : lengths[1]], alone[0], atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_fast_attention_and_batched_search_equal_espnets():
    fast = build("asr_las_small").eval().decoder
    fast.output.weight *= 20
    stock = copy.deepcopy(fast)
    stock.att_list[0].__class__ = AttLoc
    encoded = torch.randn(2, 20, 256)
    inputs = encoded, torch.tensor([20, 11]), torch.tensor([[8, 2, 3], [8, 4, 5]]), torch.tensor([3, 3])
    torch.testing.assert_close(fast(*inputs)[0], stock(*inputs)[0], atol=1e-4, rtol=1e-4)
    ours, theirs = (
        search({"decoder": scorer}, {"decoder": 1.0}, 4, len(UNITS), 8, 8)(encoded[0], 0.4)[0]
        for search, scorer in ((BatchBeamSearch, RnnBatchScorer(fast)), (BeamSearch, stock))
    )
    assert ours.yseq.tolist() == theirs.yseq.tolist()
    assert float(ours.score) == pytest.approx(float(theirs.score), abs=1e-3)


def test_specaugment_masks_deltas_with_their_filterbanks():
    torch.manual_seed(0)
    masked, _ = DeltaSpecAug(freq_warp=2.0, time_stretch=0.1)(
        torch.randn(4, 200, 40).repeat(1, 1, 3), torch.full((4,), 200)
    )
    torch.testing.assert_close(masked[..., :40], masked[..., 80:])
    assert (masked.std(dim=1) < 1e-5).any()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("--max_epochs 3", "did you mean 'max_epoch'"),
        ("--encoder_conf hiden_size=3", "did you mean 'hidden_size'"),
        ("--encoder tdnn_lsmt", "did you mean 'tdnn_lstm'"),
        ("--max_epoch many", "must be a whole number"),
        ("--freeze_param [encodr]", "matches no weight"),
    ],
)
def test_conf_faults_are_named(overrides, message):
    with pytest.raises(UserError, match=message):
        check_conf(load_conf(ROOT / "conf/asr_tdnn_lstm_small.yaml", overrides), "conf", 120)


def test_a_checkpoint_that_does_not_match_is_an_error():
    with pytest.raises(UserError, match="does not match"):
        load_weights(build("asr_las_small"), build("asr_tdnn_lstm_small").state_dict(), "model")
