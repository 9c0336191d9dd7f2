import csv
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.base.datadir import DataDir, Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows, write_rows
from cogspeech.corpora.corpus import Corpus, Recording
from cogspeech.corpora.folds import assign_folds
from cogspeech.corpora.prepare import _make_sortable
from cogspeech.corpora.sheet import parse_number
from cogspeech.corpora.transcripts import read_transcript
from helpers import chat, import_corpus, noise, reasons, texts, write

CLEAN = """recording,speaker,label,transcript,mmse,age
r1,007,control,访谈 files/a.txt,29,70.5
r2,013,AD,访谈 files/b.txt,,80
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "访谈 files/a.txt", "The boy falls.")
    write(tmp_path / "访谈 files/b.txt", "A thing?")
    return tmp_path


def assert_as_clean(study):
    assert texts(study) == {"007-r1-0001": "the boy falls .", "013-r2-0001": "a thing ?"}
    facts = [(row["speaker"], row["label"], row["mmse"], row["age"]) for row in study.recordings]
    assert facts == [("007", "control", "29.0", "70.5"), ("013", "ad", "", "80.0")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("70.5", "70,5"),
        "Clinic export, 2024\n\n" + CLEAN.replace("\nr2", "\n,,,,,\n\nr2"),
        CLEAN.upper().replace("R1", "r1").replace("R2", "r2"),
        CLEAN.replace(",,", ",NA,").replace("/", "\\").replace(",", " , "),
        CLEAN.replace("speaker", "Subject ID").replace("label", "Diagnosis").replace("age", "Age (years)"),
        CLEAN.replace("control", " Control.").replace("AD", "ＡＤ"),
    ],
)
def test_table_as_people_save_it(folder, saved):
    assert_as_clean(import_corpus(write(folder / "t.csv", saved), folder / "data"))


@pytest.mark.parametrize(
    ("saved", "value"), [("1 200", 1200), ("1,200.5", 1200.5), ("1.200,5", 1200.5), ("1,200", 1.2), ("−３", -3)]
)
def test_numbers_as_people_write_them(saved, value):
    assert parse_number(saved) == value


def test_workbook_with_a_title_and_formatted_ids(folder):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet()
    for row in (["Study"], [], CLEAN.split("\n")[0].split(",")):
        sheet.append(row)
    sheet.append(["r1", 7, "control", "访谈 files/a.txt", 29, 70.5])
    sheet.append(["r2", "013", "ad", "访谈 files/b.txt", None, 80])
    sheet["B4"].number_format = "000"
    book.save(folder / "t.xlsx")
    assert_as_clean(import_corpus(folder / "t.xlsx", folder / "data"))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.replace("speaker", "who"), "needs the columns: speaker"),
        (CLEAN.replace("013", "7"), "is speaker '7' also '007'"),
        (CLEAN.replace("013", ""), "t.csv:3: no speaker"),
        (CLEAN.replace("70.5", "70,5"), "t.csv:2: more cells"),
        (CLEAN.replace("29", "99"), "mmse 99 is outside 0 to 30"),
        (CLEAN.replace("r2", "r1"), "listed twice"),
        (CLEAN.replace("b.txt", "a.txt"), "have the same transcript"),
        (CLEAN.replace("control", '"control'), "quotation mark"),
        (CLEAN.replace("age", "fold").replace("013", "007"), "is in folds"),
    ],
)
def test_ambiguous_table_is_refused_with_the_cause(folder, saved, message):
    with pytest.raises(UserError, match=message):
        import_corpus(write(folder / "t.csv", saved), folder / "data")


def test_all_problems_come_in_one_pass(folder):
    write(folder / "broken.wav", "no sound")
    table = "speaker,audio,transcript,mmse\na,broken.wav,,\nb,,gone.txt,\nc,,访谈 files/a.txt,high\n"
    with pytest.raises(UserError) as error:
        import_corpus(write(folder / "t.csv", table), folder / "data")
    assert len(str(error.value).splitlines()) == 3


GRID = """File type = "ooTextFile"
Object class = "TextGrid"

0
3
<exists>
2
"IntervalTier"
"Examiner"
0
3
1
0
1
"go on"
"IntervalTier"
"Participant"
0
3
1
1.5
2.5
"The boy."
"""


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.csv", "start,end,role,text\n0,1,examiner,go on\n1.5,2.5,participant,The boy.\n"),
        ("a.csv", "Visit 1\nBegin;End;Speaker;Text\n1,5;2,5;PAR;The boy.\n\n0;1;INV;go on\n"),
        ("a.txt", "start\tend\trole\ttext\n0:00\t0:01\tInterviewer\tgo on\n0:01.5\t0:02.5\tS1\tThe boy.\n"),
        ("a.csv", "start,end,role,text\n0,1,Examiner.,go on\n1.5,2.5,ＰＡＲ:,The boy.\n"),
        ("a.TextGrid", GRID),
        ("a.txt", chat("*INV:\tgo on •0_1000•", "*PAR:\tThe boy . •1500_2500•")),
    ],
)
def test_transcript_formats_agree(tmp_path, name, saved):
    turns = read_transcript(write(tmp_path / name, saved), "s1").turns
    assert [(t.participant, t.start, t.end, t.tokens) for t in turns] == [
        (False, 0, 1, ["go", "on"]),
        (True, 1.5, 2.5, ["the", "boy", "."]),
    ]


def test_examiner_lines_of_plain_text_are_not_the_participants(tmp_path):
    turns = read_transcript(write(tmp_path / "a.txt", "AD visit\nExaminer: go on\nPatient: a boy\nfalls\n")).turns
    assert [turn.tokens for turn in turns if turn.participant] == [["a", "boy"], ["falls"]]


def test_turn_times_are_fitted_to_the_audio_and_reported(tmp_path):
    noise(tmp_path / "a.wav", 4)
    noise(tmp_path / "b.wav", 4, seed=1)
    write(
        tmp_path / "a.cha",
        chat("*PAR:\tone . •0_1000•", "*PAR:\ttwo .", "*PAR:\t&=coughs . •2000_2100•", "*PAR:\tthree . •3000_4300•"),
    )
    write(tmp_path / "c.txt", "no audio")
    table = write(tmp_path / "t.csv", "speaker,audio,transcript\na,a.wav,a.cha\nb,b.wav,\nc,,c.txt\n")
    study = import_corpus(table, tmp_path / "data")
    spans = [(u.start, u.end, u.flag) for u in study.data("all").utterances]
    assert spans == [(0, 1, ""), (1, 2, "untimed"), (3, 4, ""), (0, 4, "untranscribed")]
    assert set(reasons(study)) == {"a-0002", "a-0003", "a-0004", "b"}
    assert texts(study, "no_audio") == {"c-0001": "no audio"}


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["ad", "control"])), min_size=10, max_size=60))
def test_folds_are_by_person_and_balanced(people):
    recordings = [
        Recording(f"{n}-{v}", str(n), label=label) for n, (visits, label) in enumerate(people) for v in range(visits)
    ]
    folds = assign_folds(Corpus(recordings), 5, "")
    smaller = min(Counter(label for _, label in people).values())
    names = "12345"[: max(3, smaller)]  # no more folds than can each hold both classes
    assert set(folds.values()) == set(names)
    for label in ("ad", "control"):
        sizes = Counter(folds[r.speaker] for r in recordings if r.label == label)
        assert max(sizes[fold] for fold in names) - min(sizes[fold] for fold in names) <= 3


@given(st.sets(st.text("13a-+_", min_size=1, max_size=3), min_size=1))
def test_ids_sort_as_kaldi_needs(speakers):
    data = DataDir([Utterance(f"{speaker}-z-0001", speaker, "z", []) for speaker in speakers])
    _make_sortable(data)
    assert data.speakers_sort_with_ids()


@given(st.text("'=+-@1.a,\"", max_size=6))
def test_cells_come_back_whole_and_are_never_formulas(tmp_path_factory, cell):
    path = tmp_path_factory.getbasetemp() / "cells.tsv"
    write_rows(path, ["a", "b"], [{"a": cell, "b": 1}])
    assert read_rows(path) == [{"a": cell, "b": "1"}]
    assert not list(csv.reader(path.read_text().splitlines(), delimiter="\t"))[1][0].startswith(("=", "@", "+a", "-a"))
