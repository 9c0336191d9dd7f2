"""Corpora far larger than Pitt, beside a tenth of each. Times should grow in proportion; there is no peer."""

import os
import random
import shutil

from cogspeech.base.files import write_lines
from cogspeech.base.tables import read_table, write_table
from helpers import chat, noise, write
from timing import Row, timed

WORDS = "the boy girl mother is taking cookies from jar stool falls over water sink and a window".split()
TURNS, TURN_MS = 25, 4800


def _linked(source, paths):
    for number, path in enumerate(paths):
        if number % 50_000 == 0:  # file systems limit the links to one file
            original = shutil.copy(source, path)
        else:
            os.link(original, path)


def scale(bench, large):
    """It needs 40 GB of disk while the large input's features are joined."""
    count, out, chance = 2400 if large else 240, bench.fresh("scale"), random.Random(0)
    for number in range(count):
        noise(out / f"{number}.wav", TURNS * TURN_MS / 1000, seed=number)  # all of one length: the most to compare
        said = (" ".join(chance.choices(WORDS, k=12)) for _ in range(TURNS))
        turns = (f"*PAR:\t{words} . •{n * TURN_MS}_{(n + 1) * TURN_MS}•" for n, words in enumerate(said))
        write(out / f"{number}.cha", chat(*turns))
    rows = (f"s{n // 2},{['control', 'ad'][n // 2 % 2]},{n}.wav,{n}.cha" for n in range(count))
    write_lines(out / "corpus.csv", ["speaker,label,audio,transcript", *rows])
    size, data = f"{count * TURNS * TURN_MS // 3_600_000} h, {count * TURNS:,} utterances", out / "data/all"
    yield Row(f"Stage 1, {size}", timed(["steps/prepare_data.sh", out / "corpus.csv", data.parent]), None)
    yield Row(f"Stage 2, {size}", timed(["steps/make_fbank.sh", data, out / "dump"]), None)
    write_table(out / "text", {key: " ".join(chance.choices(WORDS, k=12)) for key in read_table(data / "text")})
    scoring = (["steps/score_asr.sh", "--metric", m, data, out / "text", out / m] for m in ("wer", "cer"))
    yield Row(f"Stage 5, {size}", timed(*scoring), None)
    shutil.rmtree(out)


def commonvoice(bench, large):
    count, out, chance = 120_000 if large else 12_000, bench.fresh("commonvoice"), random.Random(0)
    (out / "zh-TW/clips").mkdir(parents=True)
    _linked(noise(out / "sound.mp3", 3, 48000), [out / f"zh-TW/clips/{n}.mp3" for n in range(count)])
    sentences = ("".join(chance.choices("男孩站在凳子上拿餅乾媽洗碗", k=12)) for _ in range(count))
    rows = [f"client{n // 60}\t{n}.mp3\t{sentence}。" for n, sentence in enumerate(sentences)]
    write_lines(out / "zh-TW/train.tsv", ["client_id\tpath\tsentence", *rows])
    yield Row(f"Common Voice, {count:,} rows", timed(["steps/prepare_data.sh", out / "zh-TW", out / "data"]), None)
    shutil.rmtree(out)
