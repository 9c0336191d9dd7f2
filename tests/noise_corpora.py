"""Every classifier and control on corpora whose labels have nothing to do with the speech.

Prints each system's mean AUC, and how often it beat each control. The networks and encoders are shrunk.
"""

import argparse
import contextlib
import io
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from cogspeech.base.datadir import DataDir, Utterance
from cogspeech.classify.datasets import Dataset
from cogspeech.classify.estimator import FitContext
from cogspeech.classify.samples import OtherTurn, Sample
from cogspeech.classify.store import Store
from cogspeech.corpora.corpus import Corpus, Recording
from cogspeech.corpora.folds import assign_folds
from cogspeech.evaluate.cross_validation import predict_fold
from cogspeech.evaluate.folds import Task
from cogspeech.evaluate.metrics import measure
from cogspeech.report.verdicts import verdict
from helpers import DEMO, estimator, save_tiny_bert, save_tiny_hubert

CONTROLS = [f"control_{name}" for name in ("majority", "demographics", "duration", "silence", "examiner", "shuffled")]
LINEAR = ["tfidf", "measures", "fusion", "text_encoder", "speech_encoder", "hubert", "svm_egemaps", "svm_compare"]
NEURAL = ["bhann", "hbrnn", "blstm", "encoder_last", "encoder_first_last", "encoder_scratch"]
WORDS = "the boy girl mother is a cookie jar sink water stool falling taking and he she it um uh over dishes".split()
PROMPTS = ["go on", "anything else", "what else do you see", "tell me more", "good"]


def invent_people(count, store):
    """Each has one to three visits, which share a way of speaking and a voice."""
    rng, sounds, people = random.Random(0), sorted((DEMO / "audio").iterdir()), []
    for person in range(count):
        habits, sound = [rng.expovariate(1) for _ in WORDS], str(rng.choice(sounds))
        facts = {"age": str(rng.randint(55, 90)), "sex": rng.choice(["female", "male"])}
        people.append([])
        for visit in range(rng.choice([1, 1, 2, 3])):
            name, start = f"p{person}-{visit}", rng.uniform(3, 15)
            tokens = [t for _ in range(rng.randint(2, 5)) for t in [*rng.choices(WORDS, habits, k=5), "."]]
            turn = Utterance(name, f"p{person}", name, tokens, start, start + rng.uniform(0.5, 1))
            audio = DataDir([turn], {name: sound}, {name: rng.uniform(20, 90)})
            prompts = [OtherTurn(text.split(), None, None) for text in rng.sample(PROMPTS, rng.randint(1, 3))]
            people[-1].append(Sample(name, f"p{person}", tokens, audio, "en", prompts, facts, store))
    return people


def noise_task(people, seed):
    """20 to 100 people in ten folds, a quarter to a half of them patients. Every other corpus has repeat visits."""
    rng = random.Random(seed)
    chosen = rng.sample(people, rng.randint(20, 100))
    patients = round(rng.uniform(0.25, 0.5) * len(chosen))
    samples, truth = [], []
    for number, visits in enumerate(chosen):
        for sample in visits if seed % 2 else visits[:1]:
            samples.append(sample)
            truth.append("ad" if number < patients else "control")
    recordings = [Recording(s.recording, s.speaker, label=label) for s, label in zip(samples, truth, strict=True)]
    folds = assign_folds(Corpus(recordings), 10, "")
    return Task("label", Dataset(samples, truth), [folds[sample.speaker] for sample in samples])


def predictions(model, task, context):
    with contextlib.redirect_stdout(io.StringIO()):
        return [row for fold in task.test_folds for row in predict_fold(model, task, fold, context)["rows"]]


def simulate(systems, controls, corpora, store, context):
    """The AUCs by system, and the verdicts by system and control."""
    people, areas, beaten = invent_people(300, store), defaultdict(list), defaultdict(list)
    for seed in range(corpora):
        task = noise_task(people, seed)
        rows = {name: predictions(model, task, context) for name, model in (systems | controls).items()}
        for name in rows:
            areas[name].append(measure(rows[name])["auc"][0])
        for name in systems:
            for control in controls:
                beaten[name, control].append(verdict(rows[name], rows[control])["beats"] == "yes")
    return areas, beaten


def shrunk(name, folder):
    speech, text = f"--views.speech_encoder.model {folder}/hubert", f"--views.text_encoder.model {folder}/bert"
    if name in ("bhann", "hbrnn", "blstm"):
        return "--epochs 4 --learning_rate 0.03 --hidden_size 8 --embedding_size 8 --batch_size 64"
    if name.startswith("encoder"):
        return "--epochs 1 --batch_size 200 --window_seconds 0.5 --train_seconds 0.5"
    return {"fusion": f"{speech} {text}", "text_encoder": text, "speech_encoder": speech, "hubert": speech}.get(
        name, ""
    )


def main():
    from test_audio_models import FBANK, recogniser

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=200)
    parser.add_argument("--systems", nargs="+", default=LINEAR + NEURAL, choices=LINEAR + NEURAL)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save_tiny_hubert(folder / "hubert")
        save_tiny_bert(folder / "bert")
        context = FitContext(2, control=1, recogniser=recogniser(folder / "asr", "asr_las_small"), fbank=FBANK)
        systems = {f"cls_{name}": estimator(f"cls_{name}", shrunk(name, folder)) for name in args.systems}
        controls = {name: estimator(name) for name in CONTROLS}
        areas, beaten = simulate(systems, controls, args.corpora, Store(folder / "frozen"), context)
    print("| System | Mean AUC | Its standard error |", " | ".join(f"Beats {name}, %" for name in controls), "|")
    for name, values in areas.items():
        shares = (f"{100 * np.mean(beaten[name, control]):.1f}" if name in systems else "" for control in controls)
        print(
            f"| {name} | {np.mean(values):.3f} | {np.std(values) / len(values) ** 0.5:.3f} |", " | ".join(shares), "|"
        )


if __name__ == "__main__":
    main()
