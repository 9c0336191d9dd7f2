"""Transfer from a recogniser's encoder, pretrained encoders, SVMs and augmentation."""

import numpy as np
import pytest
import torch
import yaml
from safetensors.torch import load_file, save_file

from cogspeech.asr.task import check_model, parse_conf
from cogspeech.assess import storage
from cogspeech.base.audio import RATE
from cogspeech.base.config import load_conf
from cogspeech.base.errors import UserError
from cogspeech.classify import embeddings
from cogspeech.classify.augment import AUGMENTATIONS, augment, with_copies
from cogspeech.classify.estimator import FitContext
from cogspeech.classify.store import Store
from cogspeech.classify.transfer_network import TransferNetwork
from helpers import ROOT, estimator, tone, voiced, write

FBANK = {"num_mel_bins": 40}
TINY = {
    "asr_las_small": "encoder_conf.hidden_size=16 encoder_conf.output_size=16 encoder_conf.channels=[4,4]",
    "asr_tdnn_lstm_small": "encoder_conf.hidden_size=16 encoder_conf.cell_size=16",
    "asr_conformer_small": "encoder_conf.output_size=16 encoder_conf.num_blocks=2 encoder_conf.linear_units=16",
}
QUICK = "--epochs 2 --window_seconds 0.5 --train_seconds 1 --learning_rate 0.0001"


def recogniser(directory, name):
    conf = load_conf(ROOT / f"conf/{name}.yaml", f"{TINY[name]} --speaker_cmvn false")
    args = parse_conf(conf, name, token_list=["<blank>", "<unk>", "Agnes", "<sos/eos>"], input_size=120)
    write(directory / "config.yaml", yaml.safe_dump(vars(args)))
    torch.manual_seed(1)
    save_file({k: v.clone() for k, v in check_model(args, name).state_dict().items()}, directory / "model.safetensors")
    return directory


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    """Low and high voices, of many lengths."""
    folder, targets = tmp_path_factory.mktemp("voices"), np.arange(24) % 2
    store = Store(folder / "frozen")
    samples = [voiced(folder, n, 120 + 200 * high + 3 * n, 0.3 + n % 5 * 0.4, store) for n, high in enumerate(targets)]
    return samples, targets


def fit(model, voices, classes=2, **context):
    samples, targets = voices
    targets = targets if classes else 10.0 + 20 * targets
    return model.fit(samples[:14], targets[:14], FitContext(classes, samples[14:18], targets[14:18], **context))


@pytest.mark.parametrize("asr", TINY)
@pytest.mark.parametrize("free", ["last", "first_last"])
def test_transferred_tensors_are_the_checkpoints_and_only_the_freed_ones_move(tmp_path, voices, asr, free):
    model = fit(estimator(f"cls_encoder_{free}", QUICK), voices, recogniser=recogniser(tmp_path, asr), fbank=FBANK)
    saved, trained = load_file(tmp_path / "model.safetensors"), model.network_.asr.state_dict()
    assert set(trained) == {name for name in saved if name.startswith("encoder.")}
    moved = {name.rpartition(".")[0] for name in trained if not torch.equal(trained[name], saved[name])}
    top, first = {
        "asr_las_small": ("encoder.layers.2.", "encoder.layers.0.convs.0"),
        "asr_tdnn_lstm_small": ("encoder.layers.7.", "encoder.layers.0.affine"),
        "asr_conformer_small": ("encoder.encoders.1.", "encoder.embed.conv.0"),
    }[asr]
    assert any(name.startswith(top) for name in moved)
    assert {name for name in moved if not name.startswith(top)} == ({first} if free == "first_last" else set())
    samples, targets = voices
    pooled = [model.network_.train(mode).pool(samples[:1]) for mode in (True, False)]  # of a single window
    torch.testing.assert_close(*pooled)
    together = model.predict_proba(samples[18:])
    assert together.argmax(axis=1).tolist() == targets[18:].tolist()
    np.testing.assert_allclose(together, np.vstack([model.predict_proba([one]) for one in samples[18:]]), atol=1e-4)


def test_copies_of_rare_scores_do_not_shift_everybodys_prediction(tmp_path):
    samples, scores = [voiced(tmp_path, n, 150, 0.5) for n in range(30)], np.where(np.arange(30) % 5, 28.0, 10.0)
    model = estimator(
        "cls_encoder_last", f"{QUICK} --epochs 1 --learning_rate 0.000001 --augmentations [shift,shift,shift]"
    )
    model.fit(samples, scores, FitContext(0, recogniser=recogniser(tmp_path, "asr_las_small"), fbank=FBANK))
    others = [voiced(tmp_path, n, 150, 0.5) for n in range(30, 50)]
    assert model.predict(others).mean() == pytest.approx(scores.mean(), abs=1.5)  # with the copies, the mean is 19


@pytest.mark.parametrize("pooling", ["statistics", "mean", "last", "attention"])
def test_an_untransferred_encoder_regresses_and_survives_packing(tmp_path, voices, pooling):
    settings = f"{QUICK} --pooling {pooling} --train_seconds 0"
    context = {"recogniser": recogniser(tmp_path, "asr_las_small"), "fbank": FBANK}
    model = fit(estimator("cls_encoder_scratch", settings), voices, 0, **context)
    saved, weight = load_file(tmp_path / "model.safetensors"), "encoder.layers.1.projection.weight"
    assert (model.network_.asr.state_dict()[weight] - saved[weight]).abs().mean() > 0.01
    predicted = model.predict(voices[0][18:])
    assert np.abs(predicted - (10 + 20 * voices[1][18:])).mean() < 8
    storage.save(model.state(), tmp_path / "state.json")
    assert "Agnes" not in (tmp_path / "state.json").read_text()
    restored = estimator("cls_encoder_scratch", settings).restore(storage.load(tmp_path / "state.json"))
    np.testing.assert_allclose(restored.predict(voices[0][18:]), predicted, atol=1e-5)


def test_frozen_layers_run_once_for_all_folds_and_targets(tmp_path, voices, monkeypatch):
    context = {"recogniser": recogniser(tmp_path, "asr_las_small"), "fbank": FBANK}
    fit(estimator("cls_encoder_last", QUICK), voices, **context)
    below_top, batch_sizes = TransferNetwork._below_top, []
    monkeypatch.setattr(TransferNetwork, "_below_top", lambda net, x: batch_sizes.append(len(x)) or below_top(net, x))
    fit(estimator("cls_encoder_last", QUICK), voices, 0, seed=1, **context)
    assert batch_sizes == [1, 1]  # one probe for each width of window


def test_a_checkpoint_of_another_shape_is_refused(tmp_path, voices):
    recogniser(tmp_path, "asr_las_small")
    (recogniser(tmp_path / "other", "asr_tdnn_lstm_small") / "model.safetensors").replace(
        tmp_path / "model.safetensors"
    )
    with pytest.raises(UserError, match="does not match"):
        fit(estimator("cls_encoder_last", QUICK), voices, recogniser=tmp_path, fbank=FBANK)


@pytest.mark.parametrize("name", ["cls_hubert", "cls_speech_encoder", "cls_svm_egemaps", "cls_svm_compare"])
@pytest.mark.parametrize("classes", [0, 2])
def test_frozen_features_tell_voices_apart(voices, tiny_hubert, name, classes):
    model = fit(estimator(name, f"--views.speech_encoder.model {tiny_hubert}" * ("svm" not in name)), voices, classes)
    truth = voices[1][18:] if classes else 10 + 20 * voices[1][18:]
    assert np.abs(model.predict(voices[0][18:]) - truth).mean() < (0.2 if classes else 7)


def test_whispers_layers_are_those_of_transformers():
    from transformers import WhisperConfig, WhisperModel

    sizes = {"d_model": 24, "encoder_layers": 2, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    encoder, features = WhisperModel(WhisperConfig(**sizes)).encoder.eval(), torch.randn(1, 80, 3000)
    theirs = encoder(features, output_hidden_states=True)
    ours = embeddings._whisper_states(encoder, features)
    torch.testing.assert_close(ours[1:], [theirs.hidden_states[1], theirs.last_hidden_state])


@pytest.mark.parametrize("kind", AUGMENTATIONS)
def test_each_augmentation_changes_just_what_it_names(kind):
    wave = 8000 * tone(400, 2) * np.linspace(0.5, 1, 2 * RATE)
    changed = augment(wave, kind)
    pitch = np.abs(np.fft.rfft(changed)).argmax() * RATE / len(changed)
    assert (abs(pitch - 400) > 8) == (kind == "pitch")
    assert (abs(len(changed) / len(wave) - 1) > 0.02) == (kind == "stretch")
    assert not np.allclose(changed[:RATE], wave[:RATE], atol=50)
    np.testing.assert_array_equal(changed, augment(wave, kind))


def test_only_rare_scores_are_copied(voices):
    samples, targets = with_copies(voices[0], np.array([30.0] * 18 + [10.0] * 6), 0, AUGMENTATIONS)
    assert targets.tolist() == [30] * 18 + [10] * 18
    assert len({(sample.recording, sample.augmentation) for sample in samples}) == 36
    assert {sample.speaker for sample in samples[24:]} == {sample.speaker for sample in voices[0][18:]}
