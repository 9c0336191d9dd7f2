"""Stage 1: check a Corpus, and write it as Kaldi data directories."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path

from cogspeech.base import audio
from cogspeech.base.datadir import UNTRANSCRIBED, DataDir, Utterance
from cogspeech.base.errors import UserError, raise_all
from cogspeech.base.files import write_json, write_lines, write_rows
from cogspeech.base.stamps import SOURCES, size_and_time
from cogspeech.base.study import (
    ALL,
    DEV,
    FEWEST_SPEAKERS,
    NO_AUDIO,
    RECORDING_COLUMNS,
    TEST,
    TRAIN,
    Study,
    dev_units,
    hold_out,
)
from cogspeech.base.tables import write_table
from cogspeech.base.text import SENTENCE_ENDS, is_han
from cogspeech.base.wav_scp import source_files
from cogspeech.corpora.added import fit_to_study
from cogspeech.corpora.copies import refuse_copies
from cogspeech.corpora.corpus import READ_AS, Corpus, Note
from cogspeech.corpora.folds import assign_folds
from cogspeech.corpora.segmenting import to_utterances


def _make_ids_safe(corpus: Corpus, source: Path) -> None:
    """Kaldi ids hold no spaces. Two ids may not become one."""
    originals: dict[tuple[str, str], str] = {}
    for recording in corpus.recordings:
        for kind in ("id", "speaker"):
            original = getattr(recording, kind)
            safe = re.sub(r"[\s\x00-\x1f]+", "_", original)
            if originals.setdefault((kind, safe), original) != original:
                corpus.problems.append(f"{source}: '{original}' and '{originals[kind, safe]}' differ only in spaces")
            setattr(recording, kind, safe)
    if not corpus.speech_only:
        repeated = [name for name, count in Counter(r.id for r in corpus.recordings).items() if count > 1]
        corpus.problems += [f"{source}: recording '{name}' is listed twice; give each its own id" for name in repeated]


def _collect(corpus: Corpus, source: Path) -> dict[str, DataDir]:
    """Probe the audio and cut the turns, by the set that each recording belongs to."""
    sets: dict[str, DataDir] = defaultdict(DataDir)
    any_audio = any(recording.audio for recording in corpus.recordings)
    kept = []
    for recording in corpus.recordings:
        try:
            entry, duration = audio.probe(recording.audio) if recording.audio else ("", None)
            utterances = to_utterances(recording, duration, corpus.notes) if entry or recording.turns else []
        except UserError as error:
            corpus.problems.append(str(error))
            continue
        if any_audio and not entry and corpus.speech_only:
            corpus.leave_out(recording.id, "no audio")
            continue
        if not utterances:
            corpus.leave_out(recording.id, "no speech by the participant")
            continue
        data = sets[(recording.fold or TRAIN) if corpus.speech_only else ALL if entry or not any_audio else NO_AUDIO]
        data.utterances += utterances
        if duration is not None:
            data.audio[recording.id], data.durations[recording.id] = entry, duration
        kept.append(recording)
    corpus.recordings = kept
    if not kept and not corpus.problems:
        corpus.problems.append(f"{source}: no recording has audio or words by the participant")
    return dict(sets)


def _carve(sets: dict[str, DataDir], name: str, corpus: Corpus, source: Path) -> None:
    """Move a tenth of the training speakers to a set that the corpus lacks."""
    train = sets[TRAIN]
    units = dev_units(train.utterances)
    if len({u.speaker for u in train.utterances}) < FEWEST_SPEAKERS:
        corpus.notes.append(Note(name, "shares speakers", f"under {FEWEST_SPEAKERS} training speakers to draw from"))
    if not (chosen := hold_out(units.values())):
        raise UserError(f"{source}: too few utterances to set a {name} set aside")
    sets[name] = train.subset(u for u in train.utterances if units[u.id] in chosen)
    sets[TRAIN] = train.subset(u for u in train.utterances if units[u.id] not in chosen)


def _complete_sets(sets: dict[str, DataDir], corpus: Corpus, source: Path) -> None:
    if TRAIN not in sets:
        raise UserError(f"{source}: has no training set")
    heard = {u.id for u in sets[TRAIN].utterances}
    speakers = {u.speaker for u in sets[TRAIN].utterances}
    for name in (TEST, DEV):
        if name not in sets:
            _carve(sets, name, corpus, source)
            continue
        if twice := sorted(heard & {u.id for u in sets[name].utterances}):
            raise UserError(f"{source}: {len(twice)} utterances, such as '{twice[0]}', are in both train and {name}")
        for speaker in sorted(speakers & {u.speaker for u in sets[name].utterances}):
            corpus.notes.append(Note(speaker, "shares speakers", f"the corpus has this speaker in train and {name}"))


def _make_sortable(data: DataDir) -> None:
    if len({u.id for u in data.utterances}) == len(data.utterances) and data.speakers_sort_with_ids():
        return
    # The separator must sort before whatever can follow a shorter speaker's name in a longer one's.
    lowest = min(min(u.speaker) for u in data.utterances)
    separator = next((mark for mark in "-+" if mark < lowest), "!")
    for utterance in data.utterances:
        utterance.end = data.seconds(utterance) + utterance.start if data.audio else None
        utterance.id = f"{utterance.speaker}{separator}{utterance.id}"


def _is_punctuated(utterances: list[Utterance]) -> bool:
    return sum(token in SENTENCE_ENDS for u in utterances for token in u.tokens) * 200 > sum(
        len(u.tokens) for u in utterances
    )


def _language(given: str, words: list[str], corpus: Corpus) -> str:
    lang = given or ("zh" if 2 * sum(map(is_han, words)) > len(words) else "en")
    grounds = "by --lang" if given else "by the transcripts' script" if words else "by default (see --lang)"
    corpus.notes.append(Note(f"the language, {grounds}", READ_AS, lang))
    return lang


def _write_recordings(corpus: Corpus, root: Path) -> list[str]:
    scores = list(dict.fromkeys(name for recording in corpus.recordings for name in recording.scores))
    rows = (
        {"recording": r.id, **{column: getattr(r, column) for column in RECORDING_COLUMNS[1:]}, **r.scores}
        for r in corpus.recordings
    )
    write_rows(root / "recordings.tsv", [*RECORDING_COLUMNS, *scores], rows)
    others = (
        {"recording": r.id, "start": turn.start, "end": turn.end, "text": " ".join(turn.tokens or [])}
        for r in corpus.recordings
        for turn in r.turns
        if not turn.participant
    )
    write_rows(root / "examiner.tsv", ["recording", "start", "end", "text"], others)
    return scores


def prepare(corpus: Corpus, source: Path, root: Path, lang: str, fold_count: int, apart_from: Path | None) -> None:
    """Write data directories under `root`. An added corpus becomes `all`, less its own `test` set."""
    training_only = apart_from is not None
    corpus.recordings.sort(key=lambda recording: recording.id)  # the order of a table's rows changes nothing
    _make_ids_safe(corpus, source)
    if training_only and corpus.speech_only:
        for recording in corpus.recordings:
            recording.fold = TEST if recording.fold == TEST else ALL
    sets = _collect(corpus, source)
    folds = {} if corpus.speech_only or training_only else assign_folds(corpus, fold_count, source)
    if len(set(folds.values())) == 1 and not corpus.problems:
        corpus.problems.append(f"{source}: cross-validation needs two or more people, in different folds")
    if corpus.may_hold_copies:
        refuse_copies(corpus, sets.get(ALL, DataDir()), source)
    raise_all(corpus.problems)
    if apart_from:
        fit_to_study(sets, corpus, Study(apart_from))
    elif corpus.speech_only:
        _complete_sets(sets, corpus, source)
    for name, data in sets.items():
        _make_sortable(data)
        data.write(root / name)

    utterances = [utterance for data in sets.values() for utterance in data.utterances]
    words = [word for utterance in utterances for word in utterance.words]
    entries = [entry for data in sets.values() for entry in data.audio.values()]
    scores = [] if corpus.speech_only else _write_recordings(corpus, root)
    if folds:
        write_table(root / "spk2fold", folds)
    lang = _language(lang, words, corpus)
    notes = dict.fromkeys(corpus.notes)
    write_rows(root / "import_report.tsv", ["item", "action", "reason"], map(asdict, notes))
    sources = [str(path.absolute()) for path in corpus.sources] + source_files(entries)
    write_lines(root / SOURCES, dict.fromkeys(sources))
    write_lines(root / "audio_versions", map(size_and_time, source_files(entries)))
    traits = {
        "audio": bool(entries),
        "transcripts": any(u.flag != UNTRANSCRIBED for u in utterances),
        "punctuation": _is_punctuated([u for u in utterances if u.tokens]),
        "labels": bool(scores) or any(recording.label for recording in corpus.recordings),
    }
    write_lines(root / "traits", (name for name, present in traits.items() if present))
    write_json(root / "corpus.json", {"lang": lang, "sets": sorted(sets)})
