"""What Kaldi's validate_data_dir.sh asks of a data directory, beyond its main tables agreeing."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cogspeech.base.datadir import TABLES, DataDir
from cogspeech.base.tables import read_optional_table

UTTERANCE, SPEAKER, RECORDING = "utterance", "speaker", "recording"
# Kaldi's optional tables: what each is keyed by, and the form of its values.
OPTIONAL_TABLES = {
    "feats.scp": (UTTERANCE, r".+"),
    "vad.scp": (UTTERANCE, r".+"),
    "utt2dur": (UTTERANCE, r"(?=.*[1-9])[\d.]+(?:e-?\d+)?"),
    "utt2num_frames": (UTTERANCE, r"[1-9]\d*"),
    "utt2lang": (UTTERANCE, r"\S+"),
    "utt2uniq": (UTTERANCE, r"\S+"),
    "cmvn.scp": (SPEAKER, r".+"),
    "spk2gender": (SPEAKER, r"[mf]"),
    "reco2dur": (RECORDING, r"(?=.*[1-9])[\d.]+(?:e-?\d+)?"),
    "reco2file_and_channel": (RECORDING, r"\S+\s+[AB12]"),
}
_FIX = "run utils/fix_data_dir.sh"
_RESERVED_WORDS = {"<s>", "</s>", "#0"}
_ODD_CHARACTER = re.compile(r"[^\S \t\n]|[\x00-\x08\x0e-\x1f\x7f\ufeff]")


def keys_of(data: DataDir) -> dict[str, set[str]]:
    return {
        UTTERANCE: {utterance.id for utterance in data.utterances},
        SPEAKER: {utterance.speaker for utterance in data.utterances},
        RECORDING: {utterance.recording for utterance in data.utterances},
    }


def _file_faults(path: Path) -> Iterator[str]:
    text = path.read_bytes().decode("utf-8", errors="replace")
    if odd := _ODD_CHARACTER.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        yield f"{path}:{line}: holds the character U+{ord(odd[0]):04X}, which Kaldi refuses; {_FIX}"
    if text and not text.endswith("\n"):
        yield f"{path}: its last line has no line end; {_FIX}"
    keys = [(line.split() or [""])[0] for line in text.removesuffix("\n").split("\n")] if text else []
    if "" in keys:
        yield f"{path}:{keys.index('') + 1}: an empty line; {_FIX}"
    elif twice := [key for key, count in Counter(keys).items() if count > 1]:
        yield f"{path}: '{twice[0]}' is listed twice; {_FIX}"
    elif keys != sorted(keys):
        yield f"{path}: not sorted; {_FIX}"


def _optional_table_faults(directory: Path, data: DataDir) -> Iterator[str]:
    expected = keys_of(data)
    for name, (kind, form) in OPTIONAL_TABLES.items():
        if not (path := directory / name).exists():
            continue
        table = read_optional_table(path)
        if stray := sorted(table.keys() ^ expected[kind]):
            fault = f"'{stray[0]}' is no {kind} here" if stray[0] in table else f"no line for '{stray[0]}'"
            yield f"{path}: stale: {fault}; make it again, or {_FIX}"
        if wrong := [key for key, value in table.items() if not re.fullmatch(form, value)]:
            yield f"{path}: '{wrong[0]}' has the value '{table[wrong[0]][:30]}', which Kaldi refuses; mend it"


def kaldi_faults(directory: Path, data: DataDir) -> Iterator[str]:
    for name in dict.fromkeys([*TABLES, *OPTIONAL_TABLES]):
        if (directory / name).exists():
            yield from _file_faults(directory / name)
    speakers = read_optional_table(directory / "utt2spk")
    if not speakers:
        yield f"{directory / 'utt2spk'}: is empty; add a line for each utterance"
    listed = [
        (key, speaker) for speaker, ids in read_optional_table(directory / "spk2utt").items() for key in ids.split()
    ]
    if sorted(listed) != sorted(speakers.items()):
        yield f"{directory / 'spk2utt'}: missing, or at odds with utt2spk; {_FIX}"
    if not data.speakers_sort_with_ids():
        yield f"{directory / 'utt2spk'}: sorts differently by speaker; start each id with its speaker's"
    for key, text in read_optional_table(directory / "text").items():
        if reserved := _RESERVED_WORDS.intersection(text.split()):
            yield f"{directory / 'text'}: '{key}' holds {min(reserved)}, which Kaldi keeps for itself; remove it"
    audio = read_optional_table(directory / "wav.scp")
    if (directory / "segments").exists() and (unused := sorted(audio.keys() - data.audio.keys())):
        yield f"{directory / 'wav.scp'}: '{unused[0]}' has no segment; {_FIX}"
    if at_home := [key for key, entry in audio.items() if entry.startswith("~")]:
        yield f"{directory / 'wav.scp'}: '{at_home[0]}' starts with ~, which Kaldi does not expand; spell it out"
    yield from _optional_table_faults(directory, data)
