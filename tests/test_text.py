import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogspeech.base.text import marks_of, replace_words, scored_words, tidy_marks, tokenize, words_of


@pytest.mark.parametrize(
    ("written", "scored"),
    [
        ("The boy’s  STOOL, it's falling!", "the boy's stool it's falling"),
        ("\ufeffa\u00a0b\u3000c\r", "a b c"),
        (
            "2 cookies, 1,200 cups, 3.5% in 1984",
            "two cookies one thousand two hundred cups three point five percent in nineteen eighty four",
        ),
        ("the 3rd of 007", "the third of zero zero seven"),
        ("Umm er hmm", "um uh hm"),
        ("wa- water <unk> <pause1> [noise] ice-cream", "water ice cream"),
        ("餅乾，ＯＫ嗎？", "饼 干 ok 吗"),
        ("用iPhone拍了12張", "用 iphone 拍 了 十 二 张"),
    ],
)
def test_scored_words(written, scored):
    assert " ".join(scored_words(written)) == scored


def test_marks():
    assert tokenize("... Well, Mr. Smith?! Yes; no") == ["well", ",", "mr", "smith", "?", "yes", ".", "no"]


@given(st.text("abAÉ'’-–.,?!<>[] 19%餅干，\u0301_", max_size=30))
def test_normalising_twice_changes_nothing(text):
    assert tokenize(" ".join(tokenize(text))) == tokenize(text)


@given(st.lists(st.sampled_from(["a", "b", "c", ",", ".", "<pause1>"])), st.lists(st.sampled_from("abd")))
def test_replace_words_gives_exactly_the_new_words(tokens, words):
    replaced = replace_words(tidy_marks(tokens), words)
    assert words_of(replaced) == words
    assert len(marks_of(replaced)) == len(words)


def test_marks_keep_their_places_through_an_edit():
    assert replace_words(["a", "b", ".", "c", "d", "?"], ["a", "x", "c", "d", "e"]) == list("ax.cde?")


@given(st.lists(st.sampled_from(["a", "B", "er", "mr", "'", " ", " ", "-", "İ", "1"])).map("".join))
def test_scored_words_are_the_same_with_or_without_a_mark(text):
    assert scored_words(text) == scored_words(f"{text} ?")
