import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from cogspeech.base.files import read_rows
from helpers import DEMO, ROOT, save_tiny_bert, save_tiny_hubert, shell, write

ASR = "encoder_conf.layers=TTTL encoder_conf.hidden_size=128 encoder_conf.cell_size=64 batch_bins=1000 max_epoch=8"


settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("COGSPEECH_TEST_DATA")):
        pytest.skip("COGSPEECH_TEST_DATA does not name a folder of public corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def kaldi():
    if not shutil.which("compute-fbank-feats"):
        pytest.skip("Kaldi's programs are not on PATH")


@pytest.fixture(scope="session")
def tiny_hubert(tmp_path_factory):
    return save_tiny_hubert(tmp_path_factory.mktemp("hubert"))


@pytest.fixture(scope="session")
def tiny_encoders(tiny_hubert, tmp_path_factory):
    """The overrides that give `cls_fusion` small random encoders."""
    bert = save_tiny_bert(tmp_path_factory.mktemp("bert"))
    return f"--views.speech_encoder.model {tiny_hubert}", f"--views.text_encoder.model {bert}"


@pytest.fixture(scope="session")
def pitt(tmp_path_factory):
    """A finished work directory, and the function that ran in it: part of the demo, laid out as Pitt is."""
    work = tmp_path_factory.mktemp("my study")
    rows = read_rows(DEMO / "corpus.csv")
    for row in rows[:60]:
        folder = work / "Pitt" / ("Control" if row["label"] == "control" else "Dementia") / "cookie"
        folder.mkdir(parents=True, exist_ok=True)
        for column in ("audio", "transcript"):
            shutil.copy(DEMO / row[column], folder)
    write(work / "conf/punc_birnn.yaml", "{model: birnn, hidden_size: 32, batch_size: 8, learning_rate: 0.01}")
    options = ["--corpus", "Pitt", "--folds", 4, "--asr_folds", 2]
    options += ["--token_type", "word", "--speed_perturb_factors", "1.0"]
    options += ["--asr_args", ASR, "--asr_tag", "tiny", "--glove", "none", "--controls", "false"]
    options += ["--cls_config", "conf/cls_bhann.yaml", "--cls_args", "--epochs 3"]

    def run(*more, ok=True):
        return shell(ROOT / "egs/pitt/run.sh", *options, *more, cwd=work, ok=ok)

    first = run("--stage", 3, "--stop-stage", 7)
    assert "building data first: --stage 3 needs it" in first
    return work, run
