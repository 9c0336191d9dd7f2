import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.base.errors import UserError
from cogspeech.base.text import UNKNOWN, tokenize, words_of
from cogspeech.corpora.transcripts import read_transcript
from cogspeech.corpora.transcripts.chat import main_tiers
from cogspeech.corpora.transcripts.chat_words import spoken_tokens
from helpers import chat, write


@pytest.mark.parametrize(
    ("tier", "spoken"),
    [
        ("<the boy> [//] the girl [/] girl .", "the boy the girl girl ."),
        ("&-uh &um &+fr &~gaga &sh fine", "uh um fr- gaga- sh- fine"),
        ("&=laughs &*INV:mhm yes [% a note] [=! cries] [@@ new] .", "yes ."),
        ("he leaved [: left] [* m:=ed] 0is . [+ gram]", "he leaved ."),
        ("a (.) b (..) c (...) d (1.5) e", "a <pause1> b <pause2> c <pause3> d <pause2> e"),
        ("tryin(g) word@u ice_cream no: (be)cause", "trying word ice cream no because"),
        ("no [x 3] <go on> [x 2]", "no no no go on go on"),
        ("xxx and yyy www .", "<unk> and <unk> <unk> ."),
        ("+< so +... and +/. but +//?", "so . and . but ?"),
        ("what's that@s?", "what's that ?"),
        ("男孩 拿 餅乾 。", "男 孩 拿 饼 干 ."),
    ],
)
def test_keeps_what_was_said(tier, spoken):
    assert " ".join(spoken_tokens(tier)) == spoken


@given(st.text("ab0x &-+=~*:@<>[]/().?3\x15_", max_size=40))
def test_no_code_reaches_the_words(tier):
    for word in words_of(spoken_tokens(tier)):
        assert word == UNKNOWN or word.rstrip("-").isalpha()


@pytest.mark.parametrize(
    "saved", [str, lambda text: text.replace("\t", "    "), lambda text: text.replace("\n\t", "\n")]
)
def test_wrapped_turn_is_whole_with_its_times(tmp_path, saved):
    text = chat(
        "*INV:\tgo on . •0_900•",
        "*PAR:\tthe [/] the boy •1000_1500•\n\tfalls . •1600_2500•",
        "%mor:\tn|wrong\n\tv|tier",
    )
    transcript = read_transcript(write(tmp_path / "a.cha", saved(text)))
    examiner, turn = transcript.turns
    assert (turn.tokens, turn.start, turn.end) == (["the", "the", "boy", "falls", "."], 1.0, 2.5)
    assert (examiner.participant, turn.participant, transcript.facts["retraces"]) == (False, True, "1")


def test_participant_is_found_by_role_not_by_code(tmp_path):
    text = "@Participants:\tPAR Investigator, ABC Subject\n*PAR:\thello .\n*ABC:\thi ."
    assert [turn.participant for turn in read_transcript(write(tmp_path / "a.cha", text)).turns] == [False, True]
    with pytest.raises(UserError, match="which of 'AAA', 'BBB'"):
        read_transcript(write(tmp_path / "a.cha", "@Participants:\tAAA Adult, BBB Adult\n*AAA:\ta .\n*BBB:\tb ."))


def xml_words(element):
    for child in element:
        tag = child.tag.rpartition("}")[2]
        if tag in ("g", "pg", "sg"):
            yield from xml_words(child)
        elif tag == "w" and child.get("type") != "omission":
            text = child.text or ""
            for part in child:
                kind = part.tag.rpartition("}")[2]
                stutter = "↫" * (part.get("label") == "repeated-segment")
                text += {"shortening": part.text, "wk": " "}.get(kind, stutter) + (part.tail or "")
            yield UNKNOWN if child.get("untranscribed") else text


def letters(words):
    return "".join(letter for letter in "".join(words) if letter.isalpha())


def test_words_agree_with_talkbanks_own_parse(real_data):
    files = sorted((real_data / "testchat/good").glob("*.cha"))
    assert len(files) > 200
    wrong = []
    for path in files:
        root = ElementTree.parse(real_data / "testchat/good-xml" / f"{path.stem}.xml").getroot()
        said = (" ".join(xml_words(u)) for u in root.findall(".//{*}u"))
        # The XML leaves tone numbers and stuttered segments inside its words.
        expected = [letters(tokenize(re.sub("↫[^↫]*↫|[\\d¹²³⁴-⁹ˈˌ]", "", text))) for text in said]
        found = [letters(words_of(turn.tokens)) for turn in main_tiers(path.read_text())]
        wrong += [(path.name, a, b) for a, b in zip(expected, found, strict=True) if a != b]
        try:
            read_transcript(path)
        except UserError as error:
            assert "is assessed?" in str(error)
    assert not wrong, wrong
