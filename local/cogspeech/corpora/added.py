"""Fitting an added corpus to the study that it adds training data to."""

from cogspeech.base.datadir import DataDir
from cogspeech.base.labels import CONTROL_NAMES, control_class
from cogspeech.base.study import Study
from cogspeech.corpora.corpus import READ_AS, Corpus, Note
from cogspeech.corpora.duplicates import known_speakers


def _drop_known_people(sets: dict[str, DataDir], corpus: Corpus, study: Study) -> None:
    known = known_speakers(list(sets.values()), [study.data(name) for name in study.sets])
    reason = "the main corpus has a recording of this person under another name"
    for name, data in list(sets.items()):
        for recording, speaker in dict.fromkeys(
            (u.recording, u.speaker) for u in data.utterances if u.speaker in known
        ):
            corpus.leave_out(f"{recording} (see {known[speaker]})", reason)
        sets[name] = data.subset(utterance for utterance in data.utterances if utterance.speaker not in known)
        if not sets[name].utterances:
            del sets[name]
    corpus.recordings = [recording for recording in corpus.recordings if recording.speaker not in known]


def _count_namesakes(sets: dict[str, DataDir], corpus: Corpus, study: Study) -> None:
    own = {utterance.speaker for name in study.sets for utterance in study.data(name).utterances}
    reason = (
        "a speaker with the id of one in the main corpus, wherever that one is held out; rename them if they differ"
    )
    for speaker in sorted(own & {utterance.speaker for data in sets.values() for utterance in data.utterances}):
        corpus.notes.append(Note(speaker, "left out of training", reason))


def _use_its_control_name(corpus: Corpus, study: Study) -> None:
    if not (control := control_class(row["label"] for row in study.recordings)):
        return
    for recording in corpus.recordings:
        if recording.label in CONTROL_NAMES - {control}:
            corpus.notes.append(Note(f"label '{recording.label}'", READ_AS, control))
            recording.label = control


def _count_other_classes(corpus: Corpus, study: Study) -> None:
    classes = {row["label"] for row in study.recordings} | {""}
    for recording in corpus.recordings if len(classes) > 1 else []:
        if recording.label not in classes:
            reason = f"the main corpus has no class '{recording.label}'; use its name if they are the same"
            corpus.notes.append(Note(recording.id, "left out of classification", reason))


def fit_to_study(sets: dict[str, DataDir], corpus: Corpus, study: Study) -> None:
    _drop_known_people(sets, corpus, study)
    _count_namesakes(sets, corpus, study)
    _use_its_control_name(corpus, study)
    _count_other_classes(corpus, study)
