import subprocess

import av
import kaldi_native_fbank
import kaldiio
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.base.audio import read_audio
from cogspeech.features.fbank import Fbank, add_deltas
from helpers import DEMO, import_corpus, noise, shell, write


@pytest.mark.parametrize(
    "options", [{}, {"snip_edges": False, "window_type": "hamming"}, {"use_energy": True, "high_freq": -400.0}]
)
def test_fbank_matches_kaldis_code(options):
    samples = read_audio(str(DEMO / "audio/001-0.opus"))[:80000]
    settings = kaldi_native_fbank.FbankOptions()
    settings.frame_opts.dither, settings.mel_opts.num_bins = 0, 40
    for key, value in options.items():
        setattr(next(o for o in (settings, settings.frame_opts, settings.mel_opts) if hasattr(o, key)), key, value)
    oracle = kaldi_native_fbank.OnlineFbank(settings)
    oracle.accept_waveform(16000, samples.tolist())
    oracle.input_finished()
    expected = np.stack([oracle.get_frame(frame) for frame in range(oracle.num_frames_ready)])
    np.testing.assert_allclose(Fbank(num_mel_bins=40, delta_order=0, **options)(samples), expected, atol=1e-3)


@given(st.integers(1, 12))
def test_deltas_follow_kaldis_formula(frames):
    static = np.random.default_rng(frames).normal(size=(frames, 2)).astype(np.float32)
    first = np.arange(-2, 3) / 10
    expected = [
        sum(
            weight * static[np.clip(np.arange(frames) + at - len(taps) // 2, 0, frames - 1)]
            for at, weight in enumerate(taps)
        )
        for taps in ([1], first, np.convolve(first, first))
    ]
    np.testing.assert_allclose(add_deltas(static, 2, 2), np.hstack(expected), atol=1e-5)


def tone(rate):
    return 0.25 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)


def assert_is_the_tone(samples):
    assert abs(len(samples) - 16000) < 1200
    assert samples[4000:12000].std() == pytest.approx(0.25 * 32768 / 2**0.5, rel=0.05)


@pytest.mark.parametrize(
    ("name", "rate", "subtype"), [("a.wav", 44100, "FLOAT"), ("a.mp3", 44100, None), ("a.flac", 8000, "PCM_24")]
)
def test_any_audio_comes_on_kaldis_scale(tmp_path, name, rate, subtype):
    soundfile.write(tmp_path / name, np.stack([tone(rate)] * 2, axis=1), rate, subtype)
    assert_is_the_tone(read_audio(str(tmp_path / name)))


def test_phone_recording(tmp_path):
    with av.open(str(tmp_path / "a.m4a"), "w") as container:
        stream = container.add_stream("aac", 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(48000)[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate = 48000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert_is_the_tone(read_audio(str(tmp_path / "a.m4a")))


@pytest.mark.parametrize("length", [b"\0\0\0\0", b"\xff\xff\xff\x7f"])
def test_piped_wav_with_a_false_length(tmp_path, length):
    data = noise(tmp_path / "a.wav", 1).read_bytes()
    (tmp_path / "false").write_bytes(data[:40] + length + data[44:])
    np.testing.assert_array_equal(read_audio(f"cat {tmp_path}/false |"), read_audio(str(tmp_path / "a.wav")))


@pytest.fixture
def data(tmp_path):
    noise(tmp_path / "it's $(a) b.wav", 30, 44100, 2)
    table = f"speaker,audio,transcript\na,{DEMO}/audio/001-0.opus,{DEMO}/cha/001-0.cha\nb,it's $(a) b.wav,b.csv\n"
    write(tmp_path / "b.csv", "start,end,text\n0.37,2.111,one\n5,5.04,two\n")
    return import_corpus(write(tmp_path / "t.csv", table), tmp_path / "data").root / "all"


def test_jobs_change_no_byte(data, tmp_path):
    for nj in (1, 3):
        shell("steps/make_fbank.sh", "--nj", nj, data, tmp_path / f"nj{nj}")
    assert (tmp_path / "nj1/feats.ark").read_bytes() == (tmp_path / "nj3/feats.ark").read_bytes()
    assert kaldiio.load_scp(str(tmp_path / "nj3/feats.scp"))["b-it's_$(a)_b-0002"].shape == (2, 120)


def test_kaldi_reads_our_directories_and_agrees(kaldi, data, tmp_path):
    shell("steps/make_fbank.sh", data, tmp_path / "ours")
    pipeline = (
        f"extract-segments --min-segment-length=0 scp:{data}/wav.scp {data}/segments ark:- | "
        f"compute-fbank-feats --dither=0 --num-mel-bins=40 ark:- ark:- | add-deltas ark:- ark:{tmp_path}/kaldi.ark && "
        f"copy-feats scp:{tmp_path}/ours/feats.scp ark:{tmp_path}/copy.ark"
    )
    subprocess.run(pipeline, shell=True, check=True)
    theirs, ours = (dict(kaldiio.load_ark(str(tmp_path / name))) for name in ("kaldi.ark", "copy.ark"))
    assert theirs.keys() == ours.keys()
    for key in theirs:
        np.testing.assert_allclose(ours[key], theirs[key], atol=1e-3)
