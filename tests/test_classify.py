import gzip
import random
import zipfile

import numpy as np
import pytest

import helpers
from cogspeech.assess import storage
from cogspeech.base.ctm import TimedWord
from cogspeech.base.errors import UserError
from cogspeech.classify import glove
from cogspeech.classify.datasets import Dataset
from cogspeech.classify.estimator import FitContext
from cogspeech.classify.samples import Sample, recognised_tokens
from cogspeech.classify.words import sentences
from cogspeech.evaluate.folds import Task
from helpers import write

MODELS = ["cls_bhann", "cls_hbrnn", "cls_blstm", "cls_tfidf"]
QUICK = "--epochs 10 --learning_rate 0.02 --hidden_size 16 --embedding_size 8 --dropout 0.1"


def estimator(name, overrides=""):
    return helpers.estimator(name, f"{QUICK * (name != 'cls_tfidf')} {overrides}")


def sample(number, words):
    chance = random.Random(number)
    tokens = [t for _ in range(chance.randint(2, 5)) for t in [*chance.choices(words, k=chance.randint(2, 12)), "."]]
    return Sample(f"r{number}", f"s{number}", tokens)


def planted(classes, count=90):
    samples = [sample(number, ["the", "a", f"sign{number % classes}"]) for number in range(count)]
    return samples, np.arange(count) % classes


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_learns_and_is_deaf_to_padding(name, classes, tmp_path):
    samples, targets = planted(classes or 2)
    targets = targets if classes else 20.0 + 10 * targets
    model = estimator(name).fit(samples[:60], targets[:60], FitContext(classes, samples[60:70], targets[60:70]))
    predicted = model.predict(samples[70:])
    assert np.abs(predicted - targets[70:]).mean() < (0.11 if classes else 2)
    assert targets.min() <= predicted.min() <= predicted.max() <= targets.max()
    long, empty = Sample("long", "x", ["the"] * 70 + ["."] + ["a", "."] * 40), Sample("empty", "x", [])
    together = model.predict_proba([long, empty, *samples[70:]])[2:]
    np.testing.assert_allclose(together, np.vstack([model.predict_proba([one]) for one in samples[70:]]), atol=1e-4)
    storage.save(model.state(), tmp_path / "state.json")
    restored = estimator(name).restore(storage.load(tmp_path / "state.json"))
    np.testing.assert_allclose(restored.predict_proba(samples[70:]), together, atol=1e-4)


def test_attention_weights_sum_to_one_and_the_papers_cut_is_counted(capsys):
    samples, targets = planted(2, 30)
    model = estimator("cls_bhann", "--epochs 1 --max_sentences 2 --max_words 3").fit(
        samples, targets, FitContext(2, samples, targets)
    )
    weighted = model.explain(samples[0])["sentences"]
    assert [len(sentence["word_weights"]) for sentence in weighted] == [3, 3]
    assert [sum(s["weight"] for s in weighted), sum(weighted[0]["word_weights"])] == pytest.approx([1, 1], abs=1e-3)
    model.announce(samples)
    assert "in 30 recordings" in capsys.readouterr().out


@pytest.mark.parametrize("folds", ["12", "123", "0123456789", ["1", "2", "test"], ["1", "dev", "test"]])
def test_train_dev_and_test_share_nobody(folds):
    samples = [Sample(f"r{n}", f"s{n % 30}") for n in range(60)] + [Sample("added", "s0"), Sample("new", "new")]
    own_folds = [folds[n % 30 % len(folds)] for n in range(60)]
    task = Task("label", Dataset(samples, [str(n // 30) for n in range(60)] + ["0", "1"]), [*own_folds, "", ""])
    assert len(task.test_folds) == (1 if "test" in folds else len(folds))
    for fold in task.test_folds:
        train, dev, test = task.split(fold)
        people = [{samples[index].speaker for index in part} for part in (train, dev, test)]
        assert sum(map(len, people)) == len(set().union(*people)) == 31
        assert test == [index for index, own in enumerate(own_folds) if own == fold]
        assert 61 in train


def test_nltk_tokens_and_sentences_at_pauses():
    words = [TimedWord("don't", 0, 0.3), TimedWord("wa-", 0.3, 0.6), TimedWord("go", 2, 2.3)]
    spoken = Sample("r", "s", recognised_tokens(words, None))
    assert sentences(spoken.tokens, True) == [["do", "n't", "<fragment>", "."], ["<pause2>", "go", "."]]


def test_glove_from_text_gzip_and_zip(tmp_path):
    text = "the 0.5 1\nboy -1 2\n"
    (tmp_path / "g.txt.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        archive.writestr("glove.6B.3d.txt", "boy 1 2 3\n")
        archive.writestr("glove.6B.2d.txt", text)
    for path in (write(tmp_path / "g.txt", text), tmp_path / "g.txt.gz", tmp_path / "g.zip"):
        assert {w: v.tolist() for w, v in glove.vectors(str(path), ["boy", "jar"], 2).items()} == {"boy": [-1, 2]}
    with pytest.raises(UserError, match="have 2 numbers"):
        glove.vectors(str(tmp_path / "g.txt"), ["boy"], 100)


def test_glove_from_the_hub(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.2d.txt", "boy 1 2\n")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name: tmp_path / name)
    assert glove.vectors("hub", ["boy"], 2)["boy"].tolist() == [1, 2]
