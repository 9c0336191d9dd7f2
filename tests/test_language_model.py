import gzip
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.asr.graph import GraphSearch, build_graph
from cogspeech.asr.lm import LmConf, train_lm
from cogspeech.asr.ngram import SMOOTHINGS, all_ngrams, kneser_ney
from cogspeech.asr.tokens import Tokens
from cogspeech.asr.word_times import word_spans
from cogspeech.base.errors import UserError
from cogspeech.base.files import write_lines
from cogspeech.base.study import Split

TEXT = [line.split() for line in ["the boy falls"] * 5 + ["a toy falls", "the jar", "饼 干 jar"]]


def assert_sums_to_one(model, sentences):
    vocabulary = {word for words in sentences for word in words} | {"</s>"}
    for history in [(), ("unseen",), *list(model.backoffs)[:: max(1, len(model.backoffs) // 30)]]:
        probabilities = [model.probability((*history, word)) for word in vocabulary]
        assert sum(probabilities) == pytest.approx(1)
        assert min(probabilities) > 0


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=6), min_size=1, max_size=30), st.integers(1, 4))
def test_every_history_sums_to_one(smoothing, sentences, order):
    assert_sums_to_one(SMOOTHINGS[smoothing](sentences, order), sentences)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_sums_to_one_with_estimated_discounts(smoothing):
    chance = random.Random(0)
    sentences = [[str(int(chance.paretovariate(0.6))) for _ in range(10)] for _ in range(500)]
    assert_sums_to_one(SMOOTHINGS[smoothing](sentences, 3), sentences)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=6), min_size=2, max_size=20), st.integers(1, 4))
def test_a_pruned_model_forgets_the_other_phrases_and_still_sums_to_one(smoothing, sentences, order):
    shared = sentences[::2]
    keep = {ngram for words in shared for ngram in all_ngrams(words, order)}
    model = SMOOTHINGS[smoothing](sentences, order).pruned(keep)
    assert model.probabilities.keys() == keep
    assert_sums_to_one(model, shared)


def test_kneser_ney_backs_off_to_words_with_many_contexts():
    model = kneser_ney([["san", "francisco"]] * 9 + [[word, "glasses"] for word in "abc"], 2)
    assert model.probability(("glasses",)) > model.probability(("francisco",))


@pytest.mark.parametrize("kind", ["char", "word", "bpe"])
def test_tokens_give_the_words_back(kind, tmp_path):
    Tokens.train(kind, TEXT, 30).save(tmp_path)
    tokens = Tokens.load(kind, tmp_path)
    for words in TEXT:
        assert [word for word, _ in tokens.decode(tokens.encode(words))] == words


@pytest.mark.parametrize("kind", ["char", "word", "bpe"])
def test_the_language_model_settles_what_the_sound_leaves_open(kind, tmp_path):
    tokens = Tokens.train(kind, TEXT, 30)
    write_lines(tmp_path / "lm.arpa", kneser_ney(TEXT, 3).arpa_lines())
    assert build_graph(tmp_path / "lm.arpa", tokens, "en", tmp_path) == 0

    def heard(text):
        path = [step for unit in tokens.encode(text.split()) for step in (unit, unit, 0)]
        return np.eye(len(tokens.units), dtype=np.float32)[path + [0] * (60 - len(path))]

    search = GraphSearch(tmp_path, 20, 2000)
    search.set_weights(1.0, 0.5)
    assert search(np.log(heard("the toy falls") + 1e-5)) == ["the", "toy", "falls"]
    assert search(np.log(0.51 * heard("the toy falls") + 0.49 * heard("the boy falls") + 1e-5))[1] == "boy"


def test_a_users_arpa_file(tmp_path):
    arpa = "\r\n".join(kneser_ney(TEXT, 2).arpa_lines()).encode()
    (tmp_path / "own.arpa.gz").write_bytes(gzip.compress(arpa.replace(b"jar", b"JAR").replace(b"toy", b"quiz")))
    train_lm(LmConf(arpa=str(tmp_path / "own.arpa.gz")), Split("main"), "en", tmp_path)
    assert build_graph(tmp_path / "lm.arpa", Tokens.train("char", TEXT, 0), "en", tmp_path) == 1
    (tmp_path / "cut.arpa").write_bytes(arpa[:200])
    with pytest.raises(UserError, match="not a whole ARPA"):
        train_lm(LmConf(arpa=str(tmp_path / "cut.arpa")), Split("main"), "en", tmp_path)


def test_a_pause_is_the_quiet_between_two_spikes():
    quiet = np.zeros(200, bool)
    quiet[:10] = quiet[80:150] = quiet[190:] = True
    assert word_spans([(20, 20), (60, 60), (170, 175)], quiet) == [(10, 40), (40, 80), (150, 190)]
