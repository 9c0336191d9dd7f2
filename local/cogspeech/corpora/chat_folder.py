"""Any folder of CHAT files with their media, such as the Lu corpus. Each file is one person."""

from collections import Counter
from pathlib import Path

from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording
from cogspeech.corpora.fields import add_transcript, audio_in, files_in, gathering, walk


def recognises(path: Path) -> bool:
    return bool(files_in(path, ".cha"))


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(speech_only=True, sources=list(walk(path)[0]))
    transcripts = files_in(path, ".cha")
    repeated = Counter(transcript.stem for transcript in transcripts)
    media: dict[str, list[Path]] = {}
    for sound in audio_in(path):
        media.setdefault(sound.stem.casefold(), []).append(sound)
    for transcript in transcripts:
        unique = repeated[transcript.stem] == 1
        name = transcript.stem if unique else "_".join(transcript.relative_to(path).with_suffix("").parts)
        recording = Recording(name, name)
        with gathering(corpus):
            facts = add_transcript(recording, transcript, corpus, options)
            sounds = media.get(transcript.stem.casefold()) or media.get(facts.get("media", "").casefold(), [])
            if sounds := [sound for sound in sounds if unique or sound.parent.name == transcript.parent.name]:
                recording.audio = str(sounds[0].absolute())
            corpus.recordings.append(recording)
    return corpus
