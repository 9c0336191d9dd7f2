import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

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
