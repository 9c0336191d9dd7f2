"""Whisper, wav2vec2 and imported hypotheses. The first two come from the model hub."""

import sys

import kaldialign
import numpy as np
import pytest
import soundfile

from cogspeech.asr.imported import ImportConf, ImportedTranscriber
from cogspeech.asr.speech import Speech
from cogspeech.asr.whisper import WhisperConf, WhisperTranscriber, _without_loop
from cogspeech.base.audio import RATE, read_audio
from cogspeech.base.ctm import pauses_after
from cogspeech.base.datadir import DataDir, Utterance, read_data_dir
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows
from cogspeech.base.hub import from_pretrained
from cogspeech.classify.embeddings import embed_speech
from helpers import DEMO, ROOT, import_corpus, needs_model, noise, shell, write


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    conf, folder = WhisperConf(needs_model("openai/whisper-tiny")), tmp_path_factory.mktemp("whisper") / "main"
    conf.fetch(folder)
    return WhisperTranscriber(folder, conf, "en")


def test_whisper_gives_each_turn_its_own_words(whisper, real_data):
    data = read_data_dir(real_data / "librispeech/test")
    turns = next(iter(data.by_recording().values()))[:4]
    data = DataDir(turns, {turns[0].recording: str(real_data / "librispeech/test" / data.audio[turns[0].recording])})
    heard = whisper.transcribe(Speech(data))
    for turn in turns:
        said = [word.lower() for word in turn.words]
        assert kaldialign.edit_distance(said, [timed.word for timed in heard[turn.id]])["total"] <= 0.25 * len(said) + 1
        assert turn.start <= heard[turn.id][0].start < heard[turn.id][-1].end <= turn.end + 0.05


def test_whisper_invents_nothing_in_silence_and_keeps_a_real_repetition(whisper, tmp_path):
    turn = import_corpus(DEMO / "corpus.csv", tmp_path / "data").data("all").utterances[0]
    phrase = read_audio(str(DEMO / "audio" / f"{turn.recording}.opus"))[int(turn.start * RATE) : int(turn.end * RATE)]
    hiss = np.random.default_rng(0).normal(0, 20, 40 * RATE).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", np.concatenate([phrase, hiss, phrase, hiss]), RATE)
    audio = {"a": str(tmp_path / "a.wav"), "b": str(noise(tmp_path / "b.wav", 35))}
    heard = whisper.transcribe(Speech(DataDir([Utterance(name, name, name, []) for name in audio], audio)))
    assert list(heard) == ["a"]
    gaps = pauses_after(heard["a"])[:-1]
    assert max(gaps) == pytest.approx(40, abs=1)
    assert np.argmax(gaps) + 1 == pytest.approx(len(heard["a"]) / 2, abs=1)
    assert heard["a"][-1].end < 41 + 2 * len(phrase) / RATE


@pytest.mark.parametrize("family", ["Roberta", "Bert", "Whisper"])
def test_a_model_without_its_vocabulary_is_refused(tmp_path, family):
    import transformers

    getattr(transformers, f"{family}Config")().save_pretrained(tmp_path)
    with pytest.raises(UserError, match="could not load"):
        from_pretrained(transformers.AutoTokenizer, str(tmp_path))


def test_a_cache_that_holds_only_the_config_still_gives_the_whole_tokenizer(tmp_path):
    name = needs_model("FacebookAI/roberta-base")
    script = "import sys, transformers as t; from cogspeech.base.hub import from_pretrained as load\n"
    script += "load(t.AutoConfig, sys.argv[1]); print(len(load(t.AutoTokenizer, sys.argv[1])))"
    assert shell(sys.executable, "-c", script, name, HF_HUB_CACHE=str(tmp_path)).split()[-1] == "50265"


def test_mixed_precision_leaves_a_speech_embedding_as_it_is():
    from transformers import AutoFeatureExtractor, AutoModel

    name, samples = needs_model("facebook/wav2vec2-base-960h"), read_audio(str(DEMO / "audio/001-0.opus"))[:64000]
    inputs = AutoFeatureExtractor.from_pretrained(name)(samples / 32768, sampling_rate=16000, return_tensors="pt")
    plain = AutoModel.from_pretrained(name)(**inputs).last_hidden_state[0].mean(dim=0).detach().numpy()
    assert np.corrcoef(plain, embed_speech(name, samples, 15, 0)[0][-1])[0, 1] > 0.999


def test_a_loop_is_cut_to_one_round():
    assert _without_loop([1, 2, 2, 3, *[4, 5, 6] * 9, 4]) == [1, 2, 2, 3, 4, 5, 6]
    assert _without_loop([1, 2, 3, 3, 3]) == [1, 2, 3, 3, 3]


def test_audio_alone_is_cut_at_its_pauses(tmp_path):
    rows = "".join(f"{n},{DEMO}/audio/00{n}-0.opus\n" for n in (1, 2))
    data = import_corpus(write(tmp_path / "t.csv", f"speaker,audio\n{rows}"), tmp_path / "data").data("all")
    assert len(data.utterances) > 2
    assert 0.5 < sum(map(data.seconds, data.utterances)) / sum(data.durations.values()) < 1


def test_wav2vec2_is_fine_tuned_cross_fitted_and_decoded_with_the_ngram(tmp_path):
    from transformers import AutoModelForCTC, AutoProcessor

    name = needs_model("facebook/wav2vec2-base-960h")
    for part in (AutoModelForCTC.from_pretrained(name, num_hidden_layers=1), AutoProcessor.from_pretrained(name)):
        part.save_pretrained(tmp_path / "small")
    rows = list({row["speaker"]: row for row in read_rows(DEMO / "corpus.csv")}.values())[:4]
    lines = "".join(f"{row['speaker']},{DEMO / row['audio']},{DEMO / row['transcript']}\n" for row in rows)
    write(tmp_path / "corpus.csv", f"speaker,audio,transcript\n{lines}")
    write(tmp_path / "conf/lm_ngram.yaml", "{min_people: 1, orders: [2]}")
    options = [ROOT / "run.sh", "--corpus", ".", "--stop_stage", 5, "--asr_config", "asr_wav2vec2", "--asr_folds", 2]
    shell(*options, "--asr_args", "--model ./small --epochs 1", "--asr_tag", "tuned", cwd=tmp_path)
    weights = [(tmp_path / f"exp/asr_tuned/fold{n}/model.safetensors").read_bytes() for n in (1, 2)]
    assert weights[0] != weights[1]
    shell(*options, "--asr_tag", "plain", "--inference_config", "decode_greedy", cwd=tmp_path)
    scores = {
        row["system"]: float(row["value"]) for row in read_rows(tmp_path / "exp/results.tsv") if row["metric"] == "cer"
    }
    assert scores["asr_plain_decode_greedy"] < 45  # the synthesiser's voices are hard for it
    assert "B is better" in shell("cogspeech", "compare", "asr_tuned", "asr_plain_decode_greedy", cwd=tmp_path)


def test_a_ctm_by_recording_is_shared_out_among_the_turns(tmp_path):
    speech = Speech(DataDir([Utterance("a", "s", "r", [], 0, 2), Utterance("b", "s", "r", [], 4, 6)], {"r": "r.wav"}))
    ctm = write(
        tmp_path / "own.CTM", ";; mine\nr A 4.5 0.5 Two,\n\nr A 0.1 0.4 one 0.9\nr A 2.5 1 examiner\nr A 5 0.6 21\n"
    )
    heard = ImportedTranscriber(ImportConf(str(ctm)), "en").transcribe(speech)
    assert {key: [timed.word for timed in words] for key, words in heard.items()} == {
        "a": ["one"],
        "b": ["two", "twenty", "one"],
    }
    with pytest.raises(UserError, match="such as 'c'"):
        ImportedTranscriber(ImportConf(str(write(tmp_path / "text", "c hello"))), "en").transcribe(speech)
