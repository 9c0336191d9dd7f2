"""Writes a demo corpus: invented Cookie Theft descriptions, spoken by espeak-ng.

    . ./path.sh && python egs/demo/make_demo.py egs/demo/phrases.yaml egs/demo/corpus

Each invented person has a hidden severity that makes vague words, fillers, pauses and restarts likelier.
The two groups' severities overlap, so that no classifier can be perfect.
"""

import csv
import io
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
import yaml

RATE = 16000
VARIANTS = {"male": ["m1", "m2", "m3", "m4", "m5", "m6", "m7"], "female": ["f1", "f2", "f3", "f4", "f5"]}
PAUSE_SECONDS = {"(.)": 0.5, "(..)": 1.3, "(...)": 2.2}


@dataclass
class Voice:
    name: str
    pitch: int
    words_per_minute: int

    def say(self, text: str) -> np.ndarray:
        command = ["espeak-ng", "--stdout", "-v", self.name, "-p", str(self.pitch), "-s", str(self.words_per_minute)]
        wav = subprocess.run([*command, text], check=True, capture_output=True).stdout
        samples, rate = soundfile.read(io.BytesIO(wav), dtype="float32")
        loud = np.flatnonzero(np.abs(samples) > 0.003)
        return soxr.resample(samples[loud[0] : loud[-1]], rate, RATE)


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * RATE), np.float32)


def with_disfluencies(sentence: str, severity: float, fillers: list[str], chance: random.Random) -> list[str]:
    *words, mark = sentence.split()
    items: list[str] = []
    for word in words:
        roll = chance.random() / (0.03 + 0.13 * severity) if word != "," else 1
        if roll < 0.4:
            items.append(f"&-{chance.choice(fillers)}")
        elif roll < 0.8 and items:
            items.append(chance.choices(list(PAUSE_SECONDS), [3, 2 * severity, severity])[0])
        elif roll < 1:
            items += [word, "[/]"]
        items.append(word)
    return [*items, mark]


def speak(items: list[str], voice: Voice, joiner: str) -> np.ndarray:
    pieces, phrase = [silence(0.1)], []
    for item in [*items, "end"]:
        if item in PAUSE_SECONDS or item == "end":
            pieces += [voice.say(joiner.join(phrase)), silence(PAUSE_SECONDS.get(item, 0.1))]
            phrase = []
        elif item != "[/]":
            phrase.append(item.removeprefix("&-"))
    return np.concatenate(pieces)


def describe_picture(phrases: dict, severity: float, chance: random.Random) -> list[tuple[str, list[str]]]:
    turns = [("INV", chance.choice(phrases["openings"]).split())]
    for topic in chance.sample(phrases["topics"], round(chance.uniform(9, 11) - 2 * severity)):
        sentence = chance.choice(topic["vague" if chance.random() < 0.05 + 0.75 * severity else "precise"])
        if chance.random() < 0.3:
            sentence = f"{chance.choice(phrases['links'])} {sentence}"
        turns.append(("PAR", with_disfluencies(sentence, severity, phrases["fillers"], chance)))
        if chance.random() < 0.25 * severity:
            turns.append(("PAR", chance.choice(phrases["asides"]).split()))
        if chance.random() < 0.06 + 0.08 * severity:
            turns.append(("INV", chance.choice(phrases["prompts"]).split()))
    return [*turns, ("PAR", chance.choice(phrases["closings"]).split())]


def write_recording(row: dict, voice: Voice, severity: float, phrases: dict, out: Path, chance: random.Random) -> None:
    language, group = phrases["language"], "Control" if row["label"] == "control" else "ProbableAD"
    lines = [
        "@UTF8",
        "@Begin",
        f"@Languages:\t{language}",
        "@Participants:\tPAR Participant, INV Investigator",
        f"@ID:\t{language}|Demo|PAR|{row['age']};|{row['sex']}|{group}||Participant|{row['mmse']}||",
        f"@ID:\t{language}|Demo|INV|||||Investigator|||",
        f"@Media:\t{row['recording']}, audio",
        "@Comment:\tSynthetic: an invented description, spoken by a speech synthesiser",
    ]
    voices = {"PAR": voice, "INV": Voice(f"{phrases['accents'][0]}+Annie", 55, 185)}
    pieces = [silence(0.3)]
    for code, items in describe_picture(phrases, severity, chance):
        start = sum(map(len, pieces))
        pieces.append(speak(items, voices[code], phrases["joiner"]))
        times = f"{start * 1000 // RATE}_{(start + len(pieces[-1])) * 1000 // RATE}"
        lines.append(f"*{code}:\t{' '.join(items)} \x15{times}\x15")
        pieces.append(silence(chance.uniform(0.2, 0.7 + 0.5 * severity)))
    samples = np.concatenate(pieces) * chance.uniform(0.4, 0.8)
    samples += np.random.default_rng(chance.getrandbits(32)).normal(0, chance.uniform(0.0005, 0.002), len(samples))
    soundfile.write(out / row["audio"], samples, RATE, format="OGG", subtype="OPUS", compression_level=0.975)
    (out / row["transcript"]).write_text("\n".join([*lines, "@End\n"]), encoding="utf-8")


def main(phrases_file: Path, out: Path) -> None:
    phrases = yaml.safe_load(phrases_file.read_text(encoding="utf-8"))
    for folder in ("audio", "cha"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    chance, rows = random.Random(1), []
    for person in range(1, phrases["people"] + 1):
        impaired, sex = person % 2 == 0, chance.choice(list(VARIANTS))
        severity, age = chance.gauss(0.65 if impaired else 0.25, 0.16), round(chance.gauss(70, 7))
        variant = f"{chance.choice(phrases['accents'])}+{chance.choice(VARIANTS[sex])}"
        voice = Voice(variant, chance.randint(30, 70), chance.randint(150, 190))
        for visit in range(chance.choices([1, 2, 3], [7, 2, 1])[0]):
            now, name = float(np.clip(severity + 0.05 * visit * impaired, 0, 1)), f"{person:03}-{visit}"
            row = {
                "recording": name,
                "speaker": f"{person:03}",
                "label": "ad" if impaired else "control",
                "age": age + visit,
                "sex": sex,
                "mmse": min(30, round(chance.gauss(32 - 15 * now, 1.5))),
                "audio": f"audio/{name}.opus",
                "transcript": f"cha/{name}.cha",
            }
            write_recording(row, voice, now, phrases, out, chance)
            rows.append(row)
    with (out / "corpus.csv").open("w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
