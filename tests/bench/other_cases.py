"""Features, scoring, embeddings, BHANN and the demo."""

import random
import re

import kaldiio
import numpy as np
import soundfile
import soxr

from cogspeech.base.ark import Features
from cogspeech.base.audio import RATE, read_audio
from cogspeech.base.datadir import DataDir, Utterance, read_data_dir
from cogspeech.base.files import write_lines
from cogspeech.base.tables import write_table
from helpers import DEMO
from timing import CORES, Row, peer, quoted, timed


def _against_kaldi(bench, recordings, copies, suffix, work):
    source, out = read_data_dir(bench.data / "librispeech/train"), bench.fresh("fbank")
    data = DataDir()
    for name, utterances in list(source.by_recording().items())[:recordings]:
        if not (path := bench.workdir / "audio" / f"{name}{suffix}").exists():
            samples, rate = (
                read_audio(str(bench.data / "librispeech/train" / source.audio[name])),
                44100 if suffix == ".mp3" else RATE,
            )
            path.parent.mkdir(exist_ok=True)
            soundfile.write(path, soxr.resample(samples, RATE, rate), rate)
        for copy in range(copies):
            data.audio[f"{copy}{name}"] = str(path)
            data.utterances += [
                Utterance(f"{copy}{u.id}", f"{copy}{u.id}", f"{copy}{name}", [], u.start, u.end) for u in utterances
            ]
    data.write(out / "data")
    ours = timed(["steps/make_fbank.sh", out / "data", out / "ours"])
    pipes = []
    for job in range(CORES):
        share = data.subset(u for name in list(data.audio)[job::CORES] for u in data.utterances if u.recording == name)
        if suffix == ".mp3":
            share.audio = {
                name: f"ffmpeg -v 0 -i {quoted(at)} -ar 16000 -ac 1 -f wav - |" for name, at in share.audio.items()
            }
        share.write(out / f"split{job}")
        at = quoted(out / f"split{job}")
        pipes.append(
            f"extract-segments scp:{at}/wav.scp {at}/segments ark:- | compute-fbank-feats --dither=0 --num-mel-bins=40 "
            f"ark:- ark:- | add-deltas ark:- ark,scp:{at}/feats.ark,{at}/feats.scp"
        )
    kaldi = timed(*pipes)
    found, theirs = Features(out / "ours"), kaldiio.load_scp(str(out / "split0/feats.scp"))
    gaps = np.concatenate([np.abs(found[key] - theirs[key]).ravel() for key in list(theirs)[:20]])
    hours = sum(map(data.seconds, data.utterances)) / 3600
    if suffix == ".mp3":  # two resamplers
        return Row(
            f"{work}, {hours:.1f} h", ours, kaldi, f"median difference {np.median(gaps):.0e}", np.median(gaps) < 0.01
        )
    return Row(f"{work}, {hours:.1f} h", ours, kaldi, f"largest difference {gaps.max():.0e}", gaps.max() < 1e-3)


def fbank(bench, large):
    yield _against_kaldi(bench, 16 if large else 4, 4 if large else 1, ".wav", "Fbank and deltas from WAV")


def fbank_mp3(bench, large):
    yield _against_kaldi(bench, 4, 8 if large else 1, ".mp3", "Fbank and deltas from 44.1 kHz MP3")


def scoring(bench, large):
    count, out, chance = 60_000 if large else 2_000, bench.fresh("scoring"), random.Random(0)
    words = [word.lower() for u in read_data_dir(bench.data / "librispeech/train").utterances for word in u.words]
    utterances, hypotheses = [], {}
    for number in range(count):
        first, name = chance.randrange(len(words) - 30), f"s{number // 25:05}-{number:06}"
        utterances.append(Utterance(name, name[:6], name, said := words[first : first + chance.randint(2, 22)]))
        heard = (
            chance.choices([[word], [], [chance.choice(words)], [word, chance.choice(words)]], [70, 8, 17, 5])[0]
            for word in said
        )
        hypotheses[name] = " ".join(word for part in heard for word in part)
    DataDir(utterances).write(out / "data")
    write_table(out / "text", hypotheses)
    ours = timed(["steps/score_asr.sh", out / "data", out / "text", out / "ours"])
    at = quoted(out / "ours")
    sclite = timed(f"sctk sclite -r {at}/ref.trn trn -h {at}/hyp.trn trn -i rm -o all stdout >{quoted(out / 'sclite')}")
    totals = [
        re.search(r"\| +Sum +\|(.*)", (out / name).read_text())[1].replace("|", " ").split()
        for name in ("ours/result.txt", "sclite")
    ]
    yield Row(
        f"Scoring {count:,} utterances",
        ours,
        sclite,
        f"{totals[0][6]} and {totals[1][6]} errors",
        totals[0] == totals[1],
    )


def embeddings(bench, large):
    people, out, model = 24 if large else 6, bench.fresh("embeddings"), "facebook/wav2vec2-base-960h"
    work = bench.prepared(f"folds3_{people}", bench.speechocean(people), "--folds", 3, "--stop_stage", 1)
    command = ["steps/classify.sh", "--config", "cls_hubert", "--args", f"--views.speech_encoder.model {model}"]
    ours = timed([*command, "--input", "audio", "--store", out / "frozen", work / "data", out / "ours"])
    plain = timed(peer("plain_embeddings", model, work / "data/all", out / "peer.npy"))
    found, theirs = np.array([np.load(path) for path in (out / "frozen").iterdir()]), np.load(out / "peer.npy")
    cosines = (theirs @ found.T / np.outer(*(np.linalg.norm(side, axis=1) for side in (theirs, found)))).max(axis=1)
    yield Row(
        f"wav2vec2 embeddings, {people} recordings",
        ours,
        plain,
        f"least cosine {cosines.min():.4f}",
        cosines.min() > 0.99,
    )


def bhann(bench, large):
    corpus, out = bench.data / "gillam/corpus.csv" if large else DEMO / "corpus.csv", bench.fresh("bhann")
    work, glove = (
        bench.prepared(f"bhann{large}", corpus, "--stop_stage", 1),
        next((bench.data / "glove").glob("glove*")),
    )
    ours = timed(["steps/classify.sh", "--args", f"--embeddings {quoted(glove)}", work / "data", out / "ours"])
    plain, folds = timed(peer("plain_bhann", work / "data", glove, bench.peer_folds)), bench.peer_folds
    (f1, auc), (peer_f1, peer_auc) = (
        re.search(r"%F1 ([\d.]+).*AUC ([\d.]+)", s.printed).groups() for s in (ours, plain)
    )
    work = f"BHANN, 10 folds of {'Gillam' if large else 'the demo'}"
    if folds < 10:
        plain.seconds *= 10 / folds  # padded, every fold is the same amount of work
        yield Row(work, ours, plain, f"F {f1}, AUC {auc}; the peer's time is from {folds} folds")
    else:
        yield Row(
            work, ours, plain, f"F {f1}, AUC {auc} against {peer_f1}, {peer_auc}", float(auc) > float(peer_auc) - 0.03
        )


def demo(bench, large):
    if large:
        return
    command = ["./run.sh", "--workdir", bench.fresh("demo")]
    first = timed(command)
    write_lines(bench.workdir / "demo.log", [first.printed])
    yield Row("The demo, all stages", first, None, f"WER {re.search(r'%WER ([0-9.]+)', first.printed)[1]}")
    yield Row("The same again, with nothing to do", timed(command), None)
    yield Row("`./run.sh --help`", timed(["./run.sh", "--help"]), None)
    yield Row("`cogspeech --help`", timed(["cogspeech", "--help"]), None)
