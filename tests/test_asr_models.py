import copy

import pytest
import torch
from espnet2.asr.decoder.rnn_decoder import RNNDecoder
from espnet2.legacy.nets.beam_search import BeamSearch
from espnet2.legacy.nets.scorers.ctc import CTCPrefixScorer
from espnet2.legacy.nets.scorers.length_bonus import LengthBonus

from cogspeech.asr.beam import beam_search
from cogspeech.asr.decode_conf import DecodeConf
from cogspeech.asr.network import build_network, load_weights
from cogspeech.asr.specaug import DeltaSpecAug
from cogspeech.asr.task import check_conf, check_model, parse_conf
from cogspeech.base.config import load_conf
from cogspeech.base.errors import UserError
from helpers import ROOT

UNITS = ["<blank>", "<unk>", *"abcdef", "<sos/eos>"]
ESPNET_CONFS = sorted(path.stem for path in ROOT.glob("conf/asr_*.yaml") if "backend" not in load_conf(path))


def build(name, overrides=""):
    torch.manual_seed(0)
    conf = load_conf(ROOT / f"conf/{name}.yaml", overrides)
    return check_model(parse_conf(conf, name, token_list=UNITS, input_size=120), name)


@pytest.mark.parametrize("name", ESPNET_CONFS)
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


@pytest.mark.parametrize("overrides", ["", "decoder_conf.num_layers=2 decoder_conf.context_residual=false"])
def test_the_fast_decoder_has_espnets_outputs_and_gradients(overrides):
    fast = build("asr_las_small", overrides).decoder
    stock = copy.deepcopy(fast)
    stock.__class__ = RNNDecoder
    assert type(fast) is not RNNDecoder
    encoded, units, towards = torch.randn(2, 20, 256), torch.randint(2, 9, (2, 19)), torch.randn(2, 19, len(UNITS))
    found = []
    for decoder in (fast, stock):
        speech = encoded.clone().requires_grad_()
        logits = decoder(speech, torch.tensor([20, 11]), units, torch.tensor([19, 7]))[0]
        (100 * logits * towards).sum().backward()
        gradients = {name: weight.grad for name, weight in decoder.named_parameters() if "gvec.bias" not in name}
        found.append({"logits": logits, "speech": speech.grad, **gradients})
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(
    "settings", [{"ctc_weight": 0.0}, {}, {"penalty": 0.8}, {"maxlenratio": 0.3, "minlenratio": 0.2}]
)
@torch.no_grad()
def test_batched_beam_search_finds_what_espnets_does(settings):
    model, conf = build("asr_las_small").eval(), DecodeConf(beam_size=4, **settings)
    model.decoder.output.weight *= 20
    model.ctc.ctc_lo.weight *= 5
    encoded, lengths = torch.randn(8, 20, 256), torch.tensor([20, 19, 17, 14, 12, 11, 8, 5])
    ours = beam_search(
        model.decoder, encoded, lengths, model.ctc.log_softmax(encoded) if conf.ctc_weight else None, conf
    )
    scorers = {"decoder": model.decoder, "ctc": CTCPrefixScorer(model.ctc, 8), "bonus": LengthBonus(len(UNITS))}
    weights = {"decoder": 1 - conf.ctc_weight, "ctc": conf.ctc_weight, "bonus": conf.penalty}
    search = BeamSearch(scorers, weights, 4, len(UNITS), 8, 8, pre_beam_score_key="full")
    best = [search(steps[:n], conf.maxlenratio, conf.minlenratio)[0] for steps, n in zip(encoded, lengths, strict=True)]
    assert ours == [[unit for unit in found.yseq.tolist() if unit not in (0, 8)] for found in best]
    assert any(ours)


@pytest.mark.parametrize("overrides", ["", "--normalize utterance_mvn --model_conf ctc_weight=0"])
@torch.no_grad()
def test_the_inference_network_is_espnets_model(overrides):
    args = parse_conf(load_conf(ROOT / "conf/asr_las_small.yaml", overrides), "", token_list=UNITS, input_size=120)
    stock, light, speech = check_model(args, "").eval(), build_network(args).eval(), torch.randn(2, 60, 120) + 3
    load_weights(light, stock.state_dict(), "")
    assert type(light) is not type(stock)
    torch.testing.assert_close(*(model.encode(speech.clone(), torch.tensor([60, 33])) for model in (light, stock)))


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
