"""Audio is decoded by its content, whole, on the container's clock, and with its channel."""

import subprocess
from fractions import Fraction

import av
import kaldiio
import numpy as np
import pytest
import soundfile

from cogspeech.asr.imported import ImportConf, ImportedTranscriber
from cogspeech.asr.speech import Speech
from cogspeech.asr.whisper import _moment
from cogspeech.base import vad
from cogspeech.base.audio import RATE, probe, read_audio
from cogspeech.base.datadir import DataDir, Utterance, read_data_dir
from cogspeech.base.errors import UserError
from cogspeech.base.wav_scp import one_channel
from helpers import DEMO, import_corpus, noise, shell, write

SPEECH = read_audio(str(DEMO / "audio/001-0.opus"))[: 10 * RATE]


def encode(path, codec, tracks, container_format=None, delay=0, video=False, **options):
    with av.open(str(path), "w", container_format, container_options=options) as container:
        streams = [container.add_stream(codec, RATE, layout="mono") for _ in tracks]
        if video:
            picture = container.add_stream("mpeg4", 1, width=16, height=16)
            container.mux([*picture.encode(av.VideoFrame(16, 16, "yuv420p")), *picture.encode(None)])
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), delay * RATE
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return str(path)


def assert_holds(samples, speech, at=0.0):
    """The speech is there, within 0.1 s of where it should be."""
    first = max(0, round((at - 0.1) * RATE))
    window = np.pad(samples[first:].astype(float), (0, RATE))[: len(speech) + RATE // 5]
    products = np.fft.irfft(np.fft.rfft(window) * np.fft.rfft(speech, len(window)).conj())[: RATE // 5]
    assert np.abs(products).max() > 0.9 * np.linalg.norm(window) * np.linalg.norm(speech.astype(float))


def test_a_variable_rate_mp3_with_no_header_is_read_to_its_end(tmp_path):
    loud_then_quiet = np.concatenate([SPEECH[3 * RATE :], np.zeros(20 * RATE, np.int16), SPEECH])
    soundfile.write(path := tmp_path / "a.mp3", loud_then_quiet, RATE, bitrate_mode="VARIABLE")
    content = path.read_bytes()
    path.write_bytes(content[content.index(content[:2], content.index(b"LAME") + 36) :])
    assert probe(str(path))[1] == pytest.approx(37, abs=0.2)
    assert_holds(read_audio(str(path)), SPEECH, 27.05)


@pytest.mark.parametrize(("suffix", "codec"), [("mp3", "mp3"), ("ogg", "libopus")])
def test_joined_files_are_read_whole(tmp_path, suffix, codec):
    for name in "ab":
        encode(tmp_path / f"{name}.{suffix}", codec, [SPEECH])
    (joined := tmp_path / f"c.{suffix}").write_bytes(b"".join(p.read_bytes() for p in sorted(tmp_path.iterdir())))
    assert probe(str(joined))[1] == pytest.approx(20, abs=0.3)
    assert_holds(read_audio(str(joined)), SPEECH, 10.1)


@pytest.mark.parametrize("name", ["a.flac", "a.aiff", "a.wav", "a.m4a"])
def test_joined_files_that_cannot_be_read_whole_are_refused(tmp_path, name):
    path, parts = tmp_path / name, []
    for rate in (RATE, 8000):
        encode(path, "aac", [SPEECH]) if name == "a.m4a" else soundfile.write(path, SPEECH, rate)
        parts.append(path.read_bytes())
    path.write_bytes(b"".join(parts))
    with pytest.raises(UserError, match="several files end to end"):
        read_audio(str(path))


def test_blocks_give_the_samples_of_a_decode_in_one_piece(tmp_path):
    soundfile.write(tmp_path / "a.mp3", np.tile(SPEECH, 8), RATE, bitrate_mode="CONSTANT", compression_level=0.9)
    whole = soundfile.read(tmp_path / "a.mp3")[0] * 32768
    np.testing.assert_allclose(read_audio(str(tmp_path / "a.mp3")), whole, atol=1)


def test_content_decides_and_not_the_name(tmp_path):
    assert_holds(read_audio(encode(tmp_path / "a.mp3", "aac", [SPEECH], "ipod")), SPEECH)
    playlist = write(tmp_path / "list.mp3", "ffconcat version 1.0\nfile a.mp3\n")
    with pytest.raises(UserError, match="not readable as audio"):
        read_audio(str(playlist))


@pytest.mark.parametrize("stated", [0, 2 * RATE])
def test_a_wav_that_was_never_closed_is_read_whole(tmp_path, stated):
    soundfile.write(path := tmp_path / "a.wav", SPEECH, RATE)
    content = path.read_bytes()
    sizes = [(stated + 36).to_bytes(4, "little"), stated.to_bytes(4, "little")]
    path.write_bytes(content[:4] + sizes[0] + content[8:40] + sizes[1] + content[44:])
    entry, seconds = probe(str(path))
    assert (entry.endswith("|"), seconds) == (True, 10)  # Kaldi would trust the header
    np.testing.assert_array_equal(read_audio(entry), SPEECH)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_starts_after_the_picture_keeps_its_place(tmp_path, name):
    assert_holds(read_audio(encode(tmp_path / name, "aac", [SPEECH], delay=2, video=True)), SPEECH, 2)


def test_no_mixdown_loses_the_speech(tmp_path):
    soundfile.write(tmp_path / "opposed.flac", np.stack([SPEECH, -SPEECH], axis=1), RATE)
    np.testing.assert_array_equal(read_audio(str(tmp_path / "opposed.flac")), SPEECH)
    two_tracks = encode(tmp_path / "a.mp4", "aac", [0 * SPEECH, SPEECH])
    assert_holds(read_audio(two_tracks), SPEECH)
    assert [read_audio(one_channel(two_tracks, channel)).any() for channel in (1, 2)] == [False, True]
    with pytest.raises(UserError, match="has no channel 3"):
        probe(one_channel(two_tracks, 3))


@pytest.mark.parametrize("scale", [1 / 32768, 1, 256, 65536])
def test_floats_on_any_integers_scale(tmp_path, scale):
    soundfile.write(tmp_path / "a.wav", SPEECH * float(scale), RATE, "FLOAT")
    np.testing.assert_array_equal(read_audio(str(tmp_path / "a.wav")), SPEECH)


def test_floats_above_full_scale_are_not_clipped(tmp_path):
    soundfile.write(tmp_path / "a.wav", SPEECH / 4000, RATE, "FLOAT")
    assert np.corrcoef(read_audio(str(tmp_path / "a.wav")), SPEECH)[0, 1] > 0.9999


def test_a_quiet_voice_after_a_loud_one_is_detected(tmp_path):
    quiet = read_audio(str(DEMO / "audio/002-0.opus"))[3 * RATE : 13 * RATE] // 100
    found = {}
    for name, before in (("loud", SPEECH[: 5 * RATE]), ("alone", 0 * SPEECH[: 5 * RATE])):
        soundfile.write(tmp_path / f"{name}.wav", np.concatenate([before, quiet]), RATE)
        found[name] = sum(b - a for a, b in vad.within(vad.speech_in(str(tmp_path / f"{name}.wav")), 5, 15))
    assert found["loud"] > 0.85 * found["alone"] > 4


def test_a_word_whose_span_runs_into_the_pause_stays_in_its_own_turn():
    speech = np.array([[5.5, 7.6], [8.2, 11.0]])
    assert _moment(7.2, 8.06, speech) < 7.6
    assert _moment(7.5, 8.5, speech) > 8.2


@pytest.fixture
def call(tmp_path):
    """A Kaldi directory whose segments name the two sides of one call."""
    noise(tmp_path / "in/call.wav", 2, channels=2)
    write(tmp_path / "in/wav.scp", f"call {tmp_path}/in/call.wav\n")
    write(
        tmp_path / "in/segments", "".join(f"{s}-1 call {n // 2} {n // 2 + 1} {n % 2}\n" for n, s in enumerate("abcd"))
    )
    write(tmp_path / "in/utt2spk", "".join(f"{s}-1 {s}\n" for s in "abcd"))
    write(tmp_path / "in/text", "".join(f"{s}-1 hello\n" for s in "abcd"))
    return tmp_path / "in"


@pytest.mark.parametrize("piped", [False, True])
def test_each_segment_has_its_channel(call, tmp_path, piped):
    if piped:
        write(call / "wav.scp", f"call cat {call}/call.wav |\n")
    study, both = import_corpus(call, tmp_path / "data"), soundfile.read(call / "call.wav", dtype="int16")[0]
    for data in map(study.data, study.sets):
        for utterance in data.utterances:
            entry, side = data.audio[utterance.recording], both[:, "abcd".index(utterance.speaker) % 2]
            np.testing.assert_array_equal(read_audio(entry), side)
            assert subprocess.run(entry[:-1], shell=True, capture_output=True).stdout[44:] == side.tobytes()


def test_the_tools_and_the_features_keep_the_channel(call, tmp_path):
    shell("utils/fix_data_dir.sh", call)
    assert (call / "segments").read_text().splitlines()[1] == "b-1 call 0 1 1"
    shell("steps/make_fbank.sh", call, tmp_path / "fbank")
    features = kaldiio.load_scp(str(tmp_path / "fbank/feats.scp"))
    assert not np.allclose(features["a-1"], features["b-1"], atol=0.1)


def imported(path, lines, data):
    heard = ImportedTranscriber(ImportConf(str(write(path, lines))), "en").transcribe(Speech(data))
    return {key: [timed.word for timed in words] for key, words in heard.items()}


def test_a_ctms_channels_are_not_mixed(call, tmp_path):
    lines = "call A 0.1 0.4 one\ncall A 0.5 0.4 two\ncall B 0.3 0.1 yes\n"
    apart = read_data_dir(call).with_channels_apart()
    assert imported(tmp_path / "a.ctm", lines, apart) == {"a-1": ["one", "two"], "b-1": ["yes"]}
    mono = DataDir([Utterance("u", "s", "call", [], 0, 1)], {"call": "call.wav"})
    assert imported(tmp_path / "a.ctm", lines, mono) == {"u": ["one", "two"]}
    with pytest.raises(UserError, match="has channels A and B"):
        imported(tmp_path / "a.ctm", lines.replace("0.1 yes", "0.6 yes"), mono)


@pytest.mark.parametrize("how", [{}, {"write_function": "soundfile", "write_kwargs": {"format": "flac"}}])
def test_audio_inside_an_archive(tmp_path, how):
    sounds = {f"s{number}-1": (RATE, SPEECH[number * RATE :][:RATE]) for number in range(4)}
    (tmp_path / "in").mkdir()
    kaldiio.save_ark(str(tmp_path / "in/wav.ark"), sounds, str(scp := tmp_path / "in/wav.scp"), **how)
    write(scp, scp.read_text().replace(f"{tmp_path}/in/", ""))
    write(tmp_path / "in/utt2spk", "".join(f"{key} {key[:2]}\n" for key in sounds))
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    entries = {key: entry for name in study.sets for key, entry in study.data(name).audio.items()}
    for key, (_, samples) in sounds.items():
        np.testing.assert_array_equal(read_audio(entries[key]), samples)
