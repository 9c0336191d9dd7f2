import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cogspeech.base.config import load_conf
from cogspeech.base.datadir import DataDir, Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows
from cogspeech.base.hub import from_pretrained
from cogspeech.base.study import Study
from cogspeech.classify import build_estimator
from cogspeech.classify.samples import Sample
from cogspeech.classify.store import Store
from cogspeech.corpora import read_corpus
from cogspeech.corpora.corpus import ReadOptions
from cogspeech.corpora.prepare import prepare

ROOT = Path(__file__).resolve().parent.parent
DEMO = ROOT / "egs/demo/corpus"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def noise(path, seconds=2.0, rate=16000, channels=1, seed=0, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = np.random.default_rng(seed).uniform(-0.3, 0.3, (round(seconds * rate), channels))
    soundfile.write(path, samples, rate, **options)
    return path


def chat(*turns, group="Control", mmse="28"):
    header = [
        "@UTF8",
        "@Begin",
        "@Participants:\tPAR Participant, INV Investigator",
        f"@ID:\teng|Pitt|PAR|71;|female|{group}||Participant|{mmse}||",
    ]
    return "\n".join([*header, *turns, "@End\n"]).replace("•", "\x15")


def import_corpus(corpus, data, folds=3, apart_from=None, **options):
    prepare(read_corpus(corpus, "auto", ReadOptions(**options)), corpus, data, "", folds, apart_from)
    return Study(data)


def texts(study, name="all"):
    return {utterance.id: " ".join(utterance.tokens) for utterance in study.data(name).utterances}


def reasons(study):
    return {
        row["item"]: row["reason"] for row in read_rows(study.root / "import_report.tsv") if row["action"] != "read as"
    }


def shell(*command, cwd=ROOT, ok=True, **environment):
    """Run a command as a user would. Returns everything that it printed."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == ok, done.stdout
    assert "Traceback" not in done.stdout
    return done.stdout


def estimator(name, overrides=""):
    return build_estimator(load_conf(ROOT / f"conf/{name}.yaml", overrides), name)


def tone(pitch, seconds):
    return np.sin(2 * np.pi * pitch * np.arange(round(seconds * 16000)) / 16000)


def voiced(folder, number, pitch, seconds, store=None):
    """A sample whose one turn is a buzz at that pitch."""
    name, hiss = f"r{number}", np.random.default_rng(number).normal(0, 0.002, round(seconds * 16000))
    soundfile.write(folder / f"{name}.wav", hiss + sum(0.2 / n * tone(n * pitch, seconds) for n in range(1, 6)), 16000)
    audio = DataDir([Utterance(name, name, name, [])], {name: str(folder / f"{name}.wav")}, {name: seconds})
    return Sample(name, name, [], audio, store=store or Store())


def save_tiny_hubert(folder):
    import torch
    from transformers import HubertConfig, HubertModel, Wav2Vec2FeatureExtractor

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    HubertModel(HubertConfig(**sizes, conv_dim=[16] * 7, num_conv_pos_embeddings=16)).save_pretrained(folder)
    Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


def save_tiny_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?", *letters, *(f"##{letter}" for letter in letters)]
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def needs_model(name):
    from transformers import AutoConfig

    try:
        from_pretrained(AutoConfig, name)
    except UserError:
        pytest.skip(f"{name} is not cached, and the model hub cannot be reached")
    return name
