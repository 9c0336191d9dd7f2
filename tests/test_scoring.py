import random
import re
import shutil

import editdistance
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from cogspeech.base.files import read_rows
from cogspeech.base.text import is_han
from cogspeech.evaluate.metrics import measure
from cogspeech.evaluate.punctuation_f1 import score_punctuation
from cogspeech.evaluate.results import Scorer
from cogspeech.evaluate.scoring import compared_words
from helpers import shell, write


def score(tmp_path, reference, hypotheses, metric="wer", ok=True):
    write(tmp_path / "test/text", reference)
    write(tmp_path / "test/utt2spk", "".join(f"{line.split()[0]} s{line[0]}\n" for line in reference.splitlines()))
    if hypotheses is not None:
        write(tmp_path / "hyp", hypotheses)
    return shell(
        "steps/score_asr.sh", "--metric", metric, tmp_path / "test", tmp_path / "hyp", tmp_path / metric, ok=ok
    )


@pytest.mark.skipif(not shutil.which("sctk"), reason="sclite is not installed")
def test_counts_equal_sclites(tmp_path):
    chance = random.Random(0)
    sides = [
        "".join(f"{n % 7}u{n} {' '.join(chance.choices('abcd', k=chance.randint(0, 9)))}\n" for n in range(6000))
        for _ in "rh"
    ]
    score(tmp_path, *sides)
    out = tmp_path / "wer"
    theirs = shell(
        "sctk", "sclite", "-r", out / "ref.trn", "trn", "-h", out / "hyp.trn", "trn", "-i", "rm", "-o", "pra", "stdout"
    )
    counts = re.compile(r"id: \((\S+)\)\nScores: \(#C #S #D #I\) ([\d ]+)")
    assert len(counts.findall(theirs)) == 6000
    assert dict(counts.findall((out / "result.txt").read_text())) == dict(counts.findall(theirs))


def test_missing_and_empty_hypotheses_are_deletions(tmp_path):
    printed = score(tmp_path, "a1 p q r a b\na2 one two\na3 three\n", "a1 A B X Y Z\na2\n")
    assert "%WER 112.50 [ 9 / 8, 3 ins, 6 del, 0 sub ]" in printed


def test_the_report_lines_words_up_and_counts_the_errors(tmp_path):
    score(tmp_path, "a1 the boy is on a stool\na2 ok\na3\n", "a1 the children on a stool too\na2 ok\na3\n")
    assert (tmp_path / "wer/result.txt").read_text().split("STRUCTURE\n\n")[1].splitlines()[:5] == [
        "id: (sa-a1)",
        "Scores: (#C #S #D #I) 4 1 1 1",
        "REF:  the BOY IS       on a stool ***",
        "HYP:  the *** CHILDREN on a stool TOO",
        "Eval:     D   S                   I  ",
    ]
    assert (tmp_path / "wer/errors.tsv").read_text().splitlines()[1:] == ["1\tboy\t", "1\tis\tchildren", "1\t\ttoo"]


def test_a_second_figure_leaves_out_the_fillers(tmp_path):
    assert "%WER 33.33 [ 1 / 3," in score(tmp_path, "a1 um the boy\n", "a1 the boy\n")
    figures = {row["metric"]: float(row["value"]) for row in read_rows(tmp_path / "wer/scores.tsv")}
    assert figures == {"wer": 33.33, "wer_no_fillers": 0}


def test_an_unreadable_file_is_an_error(tmp_path):
    assert "hyp: No such file" in score(tmp_path, "a1 one\n", None, ok=False)


def test_cer_uses_one_script_and_no_spaces(tmp_path):
    assert "%CER 25.00 [ 1 / 4," in score(tmp_path, "a1 餅乾 罐子。\n", "a1 饼干盒子\n", "cer")


@pytest.mark.parametrize("classes", [["ad", "control"], ["ad", "control", "mci"]])
def test_classification_metrics_match_scikit_learn(classes):
    generator = np.random.default_rng(0)
    truth, weights = generator.choice(classes, 80), generator.integers(0, 4, 80)
    scores = generator.multinomial(8, np.ones(len(classes)) / len(classes), 80) / 8  # with ties
    predicted = np.array(classes)[scores.argmax(axis=1)]
    rows = [
        {"truth": t, "prediction": p, **{f"p_{name}": value for name, value in zip(classes, row, strict=True)}}
        for t, p, row in zip(truth, predicted, scores, strict=True)
    ]
    macro = oracle.precision_recall_fscore_support(truth, predicted, average="macro", sample_weight=weights)
    expected = {
        "precision": 100 * macro[0],
        "recall": 100 * macro[1],
        "f1": 100 * macro[2],
        "accuracy": 100 * oracle.accuracy_score(truth, predicted, sample_weight=weights),
        "sensitivity": 100 * oracle.recall_score(truth != "control", predicted != "control", sample_weight=weights),
        "specificity": 100 * oracle.recall_score(truth == "control", predicted == "control", sample_weight=weights),
        "auc": oracle.roc_auc_score(truth[:, None] == classes, scores, sample_weight=weights),
    }
    expected["auc_pooled"] = expected["auc"]  # the rows are of one fold
    assert {name: value[0] for name, value in measure(rows, weights[None].astype(float)).items()} == pytest.approx(
        expected
    )


def test_regression_metrics_match_scikit_learn():
    truth, predicted = np.random.default_rng(0).normal(20, 5, (2, 50))
    ours = measure([{"truth": t, "prediction": p} for t, p in zip(truth, predicted, strict=True)])
    functions = {
        "mae": oracle.mean_absolute_error,
        "mse": oracle.mean_squared_error,
        "rmse": oracle.root_mean_squared_error,
        "r2": oracle.r2_score,
        "evs": oracle.explained_variance_score,
    }
    assert {name: ours[name][0] for name in functions} == pytest.approx(
        {n: f(truth, predicted) for n, f in functions.items()}
    )


def test_punctuation_f1_counts_marks_only():
    results, _ = score_punctuation({"r": list("a,b.cd?e")}, {"r": list("a,b,cde")}, {"r": "s"}, Scorer("punc", "", ""))
    values = {result.metric: float(result.value) for result in results}
    assert (values["precision"], values["recall"], values["f1"], values["f1_comma"]) == (50, 33.33, 40, 66.67)


def errors(said, heard):
    return editdistance.eval(*compared_words(said, heard, "zh" if is_han(said) else "en"))


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("okay okay all right", "OK, O.K. Alright"),
        ("she is gonna say it has gone", "she's going to say it's gone"),
        ("my neighbour's favourite grey pyjamas", "my neighbor's favorite gray pajamas"),
        ("missus lind and doctor okafor", "Mrs. Lind and Dr. Okafor"),
        ("a tea towel on the d v d", "a teatowel on the DVD"),
        ("mhm uhhuh", "Mm-hmm. Uh-huh."),
        ("two million dollars or three euros twenty", "$2 million or €3.20"),
        ("six dollars and five cents", "$6.05"),
        ("the nineteen sixties in his seventies", "the 1960s in his 70s"),
        ("nine o'clock or nine oh five", "9:00 or 9:05"),
        ("a hundred and twelve", "112"),
        ("two thousand and nineteen or fifteen hundred", "2019 or 1,500"),
        ("in 2019", "in two thousand nineteen"),
        ("three quarters and a half", "3/4 & ½"),
        ("两只狗二〇一九年三点半", "2只狗2019 年3:30"),
        ("小孩儿在门口儿", "小孩在门口"),
        ("妳拿著甚麼給牠", "你拿着什么给它"),
        ("um the dog", "!SIL %HESITATION the(2) dog <UNK> <eps>"),
        ("the <unk> digs", "the big dog digs"),
        ("<unk>", "anything at all"),
        ("the ga- gate", "the gay gate"),
    ],
)
def test_the_same_speech_is_no_error(said, heard):
    assert errors(said, heard) == 0


@pytest.mark.parametrize(
    ("said", "heard", "count"),
    [
        ("um the the dog", "the dog", 2),
        ("she is here", "she has here", 1),
        ("its bone", "it's bone", 1),
        ("now here", "no where", 2),
        ("fifty", "15", 1),
        ("salt and pepper", "salt pepper", 1),
        ("one hundred and five", "one five", 2),
        ("女儿在笑", "女在笑", 1),
        ("the <unk> digs", "a dog digs here", 2),
        ("the ga- gate", "the big old gate", 1),
    ],
)
def test_other_speech_is_still_an_error(said, heard, count):
    assert errors(said, heard) == count


SPELLINGS = st.lists(
    st.sampled_from("a an dog teatowel tea towel ok okay he he's is hundred and five um".split()), max_size=8
)


@given(SPELLINGS, SPELLINGS)
def test_respelling_keeps_the_reference_and_adds_no_error(said, heard):
    reference, hypothesis = compared_words(" ".join(said), " ".join(heard), "en")
    assert reference == said
    assert editdistance.eval(said, hypothesis) <= editdistance.eval(said, heard)


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", "c", "<unk>", "d-"]), st.lists(st.sampled_from("abx"), max_size=3)))
)
def test_whatever_is_heard_over_a_gap_is_free(parts):
    heard = [w for word, over in parts for w in (over if word == "<unk>" else over[:1] if word == "d-" else [word])]
    assert errors(" ".join(word for word, _ in parts), " ".join(heard)) == 0
