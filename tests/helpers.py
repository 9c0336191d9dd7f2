import os
import subprocess
from pathlib import Path

import numpy as np
import soundfile

from cogspeech.base.files import read_rows
from cogspeech.base.study import Study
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
    return {row["item"]: row["reason"] for row in read_rows(study.root / "import_report.tsv")}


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
