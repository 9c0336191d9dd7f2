import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.base.ctm import TimedWord
from cogspeech.base.text import tokenize
from cogspeech.base.training import Session
from cogspeech.punctuation import build_punctuator
from cogspeech.punctuation.pause_stage import Heard, fit_pause_stage
from cogspeech.punctuation.punctuator import window_batches
from cogspeech.punctuation.streams import Stream, overall_f1

SENTENCES = ["well, the boy falls.", "is it wet?", "男孩拿饼干。", "好，是吗？"]


def stream(seed, count):
    return Stream.of(tokenize(" ".join(random.Random(seed).choices(SENTENCES, k=count))))


def tiny_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(stream(0, 50).words))]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return {"model": "bert", "encoder": str(folder)}


@pytest.fixture(scope="module", params=["birnn", "bert"])
def punctuator(request, tmp_path_factory):
    """Trained, saved and loaded again."""
    folder = tmp_path_factory.mktemp(request.param)
    conf = tiny_bert(folder / "encoder") if request.param == "bert" else {"model": "birnn", "hidden_size": 32}
    conf |= {"window": 12, "batch_size": 8, "epochs": 4, "learning_rate": 0.01}
    build_punctuator(conf, "").fit([stream(0, 300)], [stream(1, 30)], "en", Session(), folder)
    loaded = build_punctuator(conf, "")
    loaded.load(folder, torch.device("cpu"))
    return loaded


def test_learns_english_and_mandarin_marks(punctuator):
    test = stream(2, 400)
    assert overall_f1(test.labels, punctuator.labels(test.words)) > 0.95


@pytest.mark.parametrize("length", [0, 1, 11, 12, 13, 500])
def test_one_label_for_each_word_at_any_length(punctuator, length):
    assert len(punctuator.labels((["boy", "<unk>", "zzz-", "\u200b"] * length)[:length])) == length


@given(st.lists(st.integers(1, 60), min_size=1), st.integers(1, 20))
def test_training_windows_cover_every_word(lengths, window):
    covered = [set() for _ in lengths]
    for batch in window_batches(lengths, window, 4, random.Random(0)):
        for number, span in batch:
            covered[number].update(range(lengths[number])[span])
    assert list(map(len, covered)) == lengths


def test_pause_stage_finds_ends_that_only_pauses_show(punctuator):
    def example(seed):
        ends = np.random.default_rng(seed).random(300) < 0.2
        starts = np.cumsum(0.3 + np.roll(ends, 1))
        return Heard.of([TimedWord("boy", start, start + 0.3) for start in starts], punctuator), 2 * ends

    stage = fit_pause_stage([example(0), example(1)], [example(2)])
    heard, truth = example(3)
    assert overall_f1(truth, stage.labels(heard)) > 0.9
