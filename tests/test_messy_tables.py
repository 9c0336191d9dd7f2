"""A clinic's sheet: its columns, splits and values are understood, or stage 1 asks."""

import shutil

import numpy as np
import openpyxl
import pytest
import soundfile

from cogspeech.base.audio import read_audio
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows
from helpers import DEMO, ROOT, chat, import_corpus, noise, reasons, shell, texts, write


@pytest.fixture
def sheet(tmp_path):
    """Saves a table of twelve people, given a function from a person's number to the further cells."""

    def save(header, cells, encoding="utf-8", name="t.csv"):
        rows = [f"speaker,transcript,{header}"]
        for number in range(12):
            write(tmp_path / f"{name}{number}.txt", f"the dog digs {'holes ' * number}in {name}.")
            rows.append(f"{name[0]}{number},{name}{number}.txt,{cells(number)}")
        (tmp_path / name).write_bytes("\n".join(rows).encode(encoding))
        return tmp_path / name

    return save


def label(number):
    return ["hc", "ad"][number % 2]


def run(corpus, *options, ok=True):
    command = [ROOT / "run.sh", "--corpus", corpus.name, "--punc_config", "none", "--cls_config", "cls_tfidf"]
    return shell(*command, *options, cwd=corpus.parent, ok=ok)


def test_stage_1_says_what_it_took_each_column_for(sheet, tmp_path):
    header = "Cognitive status,Age at visit,MMSE score,Years of education,group,Age at onset,audio_filename"
    printed = run(
        sheet(header, lambda n: f"{label(n)},7{n % 10},2{n % 10},12,{'AB'[n // 6]},60,x.wav"), "--stop-stage", 1
    )
    assert "'cognitive_status' as label, 'age_at_visit' as age, 'mmse_score' as mmse" in printed
    assert "columns not used: group, age_at_onset, audio_filename" in printed
    assert "read as en: the language, by the transcripts' script" in printed
    row = next(row for row in read_rows(tmp_path / "data/recordings.tsv") if row["speaker"] == "t3")
    assert [row[name] for name in ("label", "age", "mmse", "education")] == ["ad", "73.0", "23.0", "12.0"]


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("group,mmse", lambda n: f"{'AB'[n % 2]},20", "is 'group' the class to predict"),
        ("outcome", label, "is 'outcome' the class to predict"),
        ("diagnosis,group", lambda n: f"{n % 3 + 1},{label(n)}", "is 'diagnosis' or 'group' the class"),
        ("label,MMSE total,MMSE score", lambda n: f"{label(n)},1,2", "both mean 'mmse'"),
        ("label,age", lambda n: f"{label(n)},{999 if n == 3 else 70}", "t.csv:5: age 999 is outside"),
        ("label,age", lambda n: f"{label(n)},{-1 if n == 3 else 70}", "t.csv:5: age -1 is outside"),
        ("label,education", lambda n: f"{label(n)},{99 if n == 3 else 9}", "t.csv:5: education 99 is outside"),
        ("fluency", lambda n: 999 if n == 3 else n, "t.csv:5: is fluency 999 missing"),
        ("label", lambda n: -9 if n == 3 else label(n), "is the label -9 missing"),
        ("label", lambda n: ["control", "dementia", "demetia"][n % 3], "'dementia' and 'demetia' one class"),
        ("label,split", lambda n: f"{label(n)},{['train', 'test', 'pilot'][n % 3]}", "is the split 'pilot' train"),
        ("label", lambda n: ["hc", "mci", "mci?"][n % 3], "is the label 'mci.' a class of its own"),
        ("label,split", lambda n: f"{label(n)},{['train', 'valid'][n // 6]}", "no test set"),
        ("label,fold,set", lambda n: f"{label(n)},{n % 3},{['train', 'test'][n // 6]}", "both mean 'fold'"),
    ],
)
def test_what_is_in_doubt_or_impossible_is_refused(sheet, tmp_path, header, cells, message):
    with pytest.raises(UserError, match=message):
        import_corpus(sheet(header, cells), tmp_path / "data")


@pytest.mark.parametrize(
    "names", [("Training", "Validation", "Testing"), ("train", "valid", "eval"), ("TR", "dev set", "held-out")]
)
def test_split_names_mean_what_they_say(sheet, tmp_path, names):
    folds = import_corpus(sheet("label,Split", lambda n: f"{label(n)},{names[n // 4]}"), tmp_path / "data").folds
    assert [folds[f"t{number}"] for number in range(4, 12)] == ["dev"] * 4 + ["test"] * 4
    assert {folds[f"t{number}"] for number in range(4)}.isdisjoint({"dev", "test"})


@pytest.mark.parametrize(
    ("encoding", "labels", "named"),
    [
        ("cp1252", ["contrôle", "démence"], "Windows-1252"),
        ("gbk", ["对照", "痴呆"], "GB18030"),
        ("big5", ["對照", "失智"], "Big5"),
        ("utf-16", ["正常", "démence"], "UTF-16"),
    ],
)
def test_excels_encodings_are_read_and_named(sheet, tmp_path, encoding, labels, named):
    study = import_corpus(table := sheet("label", lambda n: labels[n % 2], encoding), tmp_path / "data")
    assert {row["label"] for row in study.recordings} == set(labels)
    report = {row["item"]: row["reason"] for row in read_rows(study.root / "import_report.tsv")}
    assert report[str(table)] == f"text in the encoding {named}"


@pytest.mark.parametrize("second", ["a.opus", "copy.opus", "copy.mp3"])
def test_one_recording_under_two_people_is_refused(tmp_path, second):
    shutil.copy(shutil.copy(DEMO / "audio/001-0.opus", tmp_path / "a.opus"), tmp_path / "copy.opus")
    soundfile.write(tmp_path / "copy.mp3", read_audio(str(tmp_path / "a.opus")) // 2, 16000)
    rows = f"speaker,recording,audio\na,1,a.opus\nb,2,{second}\nc,3,{DEMO}/audio/002-0.opus\n"
    with pytest.raises(UserError, match=r"speakers '[ab]' and '[ab]' have the same audio"):
        import_corpus(write(tmp_path / "t.csv", rows), tmp_path / "data")


def test_a_copied_transcript_is_refused_even_under_another_header(tmp_path):
    text = (DEMO / "cha/001-0.cha").read_text()
    for name, saved in {"a": text, "b": text.replace("65;", "80;"), "c": chat("*PAR:\ta dog .")}.items():
        write(tmp_path / f"{name}.cha", saved)
    with pytest.raises(UserError, match="'b' and 'a' have the same transcript"):
        import_corpus(write(tmp_path / "t.csv", "speaker,transcript\na,a.cha\nb,b.cha\nc,c.cha"), tmp_path / "data")


def test_two_people_may_share_a_file_by_channel_or_by_turns(tmp_path):
    noise(tmp_path / "call.wav", 4, channels=2)
    noise(tmp_path / "group.wav", 4, seed=1)
    write(tmp_path / "group.csv", "start,end,speaker,text\n0,2,Ada,a dog\n2,4,Bo,a gate\n")
    rows = "a,1,call.wav,left,,\nb,2,call.wav,2,,\nc,3,group.wav,,group.csv,Ada\nd,4,group.wav,,group.csv,Bo\n"
    header = "speaker,recording,audio,channel,transcript,participant_label\n"
    study = import_corpus(write(tmp_path / "t.csv", header + rows), tmp_path / "data")
    assert [texts(study)[key] for key in ("c-3-0001", "d-4-0001")] == ["a dog", "a gate"]
    both = soundfile.read(tmp_path / "call.wav", dtype="int16")[0]
    np.testing.assert_array_equal(read_audio(study.data("all").audio["2"]), both[:, 1])


def test_the_examiners_prompts_cannot_give_the_label_away(tmp_path):
    rng, rows = np.random.default_rng(0), ["speaker,label,transcript"]
    for number in range(24):
        answers = [f"Speaker 2: {' '.join(rng.choice(['a', 'dog', 'digs', 'the', 'gate'], 6))}.\n" for _ in range(4)]
        write(
            tmp_path / f"{number}.txt", "Speaker 1: Go on.\n" + ("Speaker 1: What else?\n" * (number % 2)).join(answers)
        )
        rows.append(f"p{number},{label(number)},{number}.txt")
    table = write(tmp_path / "-my sheet.csv", "\n".join(rows))
    assert "Name them with --participant" in run(table, ok=False)
    printed = run(table, "--participant", "Speaker 2", "--stop-stage", 7, "--seeds", 3)
    assert "read as somebody else: speaker 'Speaker 1'" in printed
    assert "else" not in (tmp_path / "data/all/text").read_text()
    figures = {(row["system"], row["metric"]): float(row["value"]) for row in read_rows(tmp_path / "exp/results.tsv")}
    assert (figures["control_examiner", "auc"], figures["control_majority", "auc"]) == (1, 0.5)
    assert {row["beats"] for row in read_rows(tmp_path / "exp/controls.tsv")} == {"no"}
    assert "no randomness" in printed
    assert ("cls_tfidf", "auc_seeds") not in figures


def test_an_added_corpus_gets_the_targets_and_the_studys_name_for_controls(sheet, tmp_path):
    own = sheet("label,naming", lambda n: f"{['control', 'ad'][n % 2]},{n}")
    extra = sheet("label,naming", lambda n: f"{label(n)},{n}", name="x.csv")
    write(extra, extra.read_text().replace("x0,", "t0,"))
    printed = run(own, "--extra_train", extra.name, "--targets", "naming", "--controls", "false", "--stop-stage", 7)
    assert "1 left out of training: a speaker with the id of one in the main corpus" in printed
    left_out = list(tmp_path.glob("exp/cls_tfidf_extra_*/left_out.tsv"))
    assert [read_rows(path) for path in left_out] == [[], []]


def test_without_test_labels_cross_validation_is_not_passed_off_as_the_test(sheet, tmp_path):
    printed = run(sheet("label,split", lambda n: f"{label(n)},train" if n < 10 else ",test"), "--controls", "false")
    for text in (printed.partition("Current scores")[2], (tmp_path / "exp/RESULTS.md").read_text()):
        assert "not the official test" in text


def test_taukadial_takes_the_test_sets_age_and_sex_from_their_own_table(tmp_path):
    for name in ("train/taukdial-001-1", "train/taukdial-002-1", "test/taukdial-003-1"):
        noise(tmp_path / f"in/{name}.wav")
    write(tmp_path / "in/train/groundtruth.csv", "tkdname,dx\ntaukdial-001-1.wav,NC\ntaukdial-002-1.wav,MCI\n")
    write(tmp_path / "in/meta_test.csv", "tkdname;age;sex\ntaukdial-003-1.wav;66;M\n")
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    assert (study.recordings[-1]["age"], study.recordings[-1]["sex"]) == ("66.0", "male")
    assert "no label" in study.test_set_warning()


def test_pitt_leaves_out_memory_and_counts_the_sheets_diagnoses_from_basedx(tmp_path):
    groups = {
        "001-0": "Memory",
        "001-1": "ProbableAD",
        "002-0": "",
        "002-1": "",
        "003-0": "Control",
        "004-0": "Control",
    }
    for name, group in groups.items():
        write(tmp_path / f"in/Control/cookie/{name}.cha", chat(f"*PAR:\t{'a dog ' * 9}. •0_100•", group=group))
    book = openpyxl.Workbook()
    for row in (["Pitt"], [], ["id", "basedx", "dx1", "mms"], [2, 800, 100, 29], [3, 800, 720, 28]):
        book.active.append(row)
    book.save(tmp_path / "in/Pitt-data.xlsx")
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    labels = {row["recording"]: row["label"] for row in study.recordings}
    assert labels == {"002-0": "control", "002-1": "ad", "004-0": "control"}
    assert {item for item, reason in reasons(study).items() if "MCI" in reason} == {"001-0", "001-1", "003-0"}


def test_common_voices_paper_split_is_all_validated_and_other_clips(tmp_path):
    parts = {"train": [0], "dev": [1], "test": [2], "validated": [0, 1, 2, 3, 4], "other": [5]}
    for part, clips in parts.items():
        rows = (f"c{clip}\t{noise(tmp_path / f'in/clips/{clip}.mp3', 0.2).name}\thello\n" for clip in clips)
        write(tmp_path / f"in/{part}.tsv", "client_id\tpath\tsentence\n" + "".join(rows))
    study = import_corpus(tmp_path / "in", tmp_path / "data", split="paper")
    assert sum(len(texts(study, name)) for name in study.sets) == 6
    assert not any("twice" in reason for reason in reasons(study).values())
