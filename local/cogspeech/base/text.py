"""One normaliser for references, hypotheses and classifier input.

A transcript is a list of tokens: words, marks (`,` `.` `?`), pauses, fragments (`wa-`) and `<unk>`.
Each Chinese character is a word.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from cogspeech.base.numbers import NUMBER, ways_to_say

UNKNOWN = "<unk>"
MARKS = (",", ".", "?")
SENTENCE_ENDS = (".", "?")
PAUSES = ("<pause1>", "<pause2>", "<pause3>")  # CHAT's (.), (..) and (...)
FILLERS = frozenset({"uh", "um", "hm", "ah", "eh", "嗯", "呃"})

_NO_WORDS = frozenset((*MARKS, *PAUSES))
_FILLER_SPELLINGS = {
    **dict.fromkeys(("uhh", "uhhh", "er"), "uh"),
    **dict.fromkeys(("umm", "ummm", "uhm", "erm"), "um"),
    **dict.fromkeys(("hmm", "hmmm", "mm", "mmm"), "hm"),
    "ahh": "ah",
}
_MARK_OF = {",": ",", "、": ",", ":": ",", ".": ".", "。": ".", "!": ".", ";": ".", "?": "?"}
_WIDE_MARKS = {",": "，", ".": "。", "?": "？"}
_HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAS_HAN = re.compile(f"[{_HAN}]")
_LETTERS = rf"(?:[^\W_{_HAN}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963])+"
_TOKEN = re.compile(
    rf"<unk>|<pause[123]>|[{_HAN}]|{_LETTERS}(?:'{_LETTERS})*(?:-(?=[\s,.?!]|$))?|[{''.join(_MARK_OF)}]"
)
_PLAIN = re.compile("(?:[a-z ]+|(?<=[a-z])'(?=[a-z]))*+")
# Noise tags, Kaldi's !SIL, and Sphinx's ++NOISE++ and the(2).
_NON_SPEECH = re.compile(r"<(?!unk>|pause[123]>)[\w/-]+>|\[[^\[\]]{1,40}\]|!sil\b|\+\+\w+\+\+|(?<=[a-z])\(\d\)")
_TITLE = re.compile(r"\b(mr|mrs|ms|dr)\.")
_HESITATION = re.compile(r"%hes(?:itation)?\b")
_AMPERSAND = re.compile(r"(?<=\s)&(?=\s)|(?<=\w)&(?=\w)")
_HAS_DIGIT = re.compile(r"\d")
_APOSTROPHES = str.maketrans("’‘ʼ`", "''''")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _lowered(text: str, lang: str) -> tuple[str, bool]:
    """In one case, width and script, without tags for what is no speech; and whether numbers are read in Chinese."""
    chinese = lang == "zh"
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)))
        if _HAS_HAN.search(text):
            text, chinese = _simplifier().convert(text), True
    return _TITLE.sub(r"\1", _NON_SPEECH.sub(" ", text.lower())), chinese


def tokenize(text: str, lang: str = "") -> list[str]:
    """Normalise written text. Without `lang`, digits are read as Chinese where the text has Chinese in it."""
    text, chinese = _lowered(text, lang)
    text = _AMPERSAND.sub(" 和 " if chinese else " and ", _HESITATION.sub(" uh ", text))
    if _HAS_DIGIT.search(text):
        text = NUMBER.sub(lambda match: f" {ways_to_say(match, chinese)[0]} ", text)
    return tidy_marks(_MARK_OF.get(token) or _FILLER_SPELLINGS.get(token, token) for token in _TOKEN.findall(text))


def spoken_forms(text: str, lang: str = "") -> Iterator[list[str]]:
    """For each number or hesitation tag in a text, the words that it may stand for; those of `tokenize` come first."""
    text, chinese = _lowered(text, lang)
    for match in NUMBER.finditer(text):
        yield [" ".join(_TOKEN.findall(way)) for way in ways_to_say(match, chinese)]
    for _ in _HESITATION.finditer(text):
        yield ["uh", *sorted(FILLERS - {"uh"})]


def tidy_marks(tokens: Iterable[str]) -> list[str]:
    """Leave at most one mark after a word, the strongest, and none before the first word."""
    tidy: list[str] = []
    after_word = 0
    for token in tokens:
        if token not in MARKS:
            tidy.append(token)
            after_word = after_word if token in PAUSES else len(tidy)
        elif after_word and tidy[after_word : after_word + 1] in ([","], ["."], ["?"]):
            tidy[after_word] = max(tidy[after_word], token, key=MARKS.index)
        elif after_word:
            tidy.insert(after_word, token)
    return tidy


def pause_token(seconds: float) -> str:
    return PAUSES[(seconds >= 1) + (seconds >= 2)]


def is_word(token: str) -> bool:
    return token not in _NO_WORDS


def words_of(tokens: Iterable[str]) -> list[str]:
    return [token for token in tokens if token not in _NO_WORDS]


def normalised_words(text: str, lang: str = "") -> list[str]:
    if _PLAIN.fullmatch(plain := text.lower()) and _FILLER_SPELLINGS.keys().isdisjoint(words := plain.split()):
        return words  # most references and hypotheses, several times sooner
    return words_of(tokenize(text, lang))


def is_scored(word: str) -> bool:
    return word != UNKNOWN and word[-1] != "-"


def scored_words(text: str, lang: str = "") -> list[str]:
    """The words that count in WER: no pauses, fragments or unknown tokens."""
    words = normalised_words(text, lang)
    return words if text.isascii() and "<" not in text and "-" not in text else list(filter(is_scored, words))


def is_han(token: str) -> bool:
    return bool(_HAS_HAN.match(token))


def marks_of(tokens: Iterable[str]) -> list[str]:
    """The mark after each word, or ''."""
    marks: list[str] = []
    for token in tokens:
        if is_word(token):
            marks.append("")
        elif token in MARKS and marks:
            marks[-1] = token
    return marks


def with_marks(words: Iterable[str], marks: Iterable[str]) -> list[str]:
    return [token for pair in zip(words, marks, strict=True) for token in pair if token]


def replace_words(tokens: Sequence[str], words: Sequence[str]) -> list[str]:
    """Put other words in a transcript, such as an edit's or a recogniser's; marks and pauses keep their places."""
    old = words_of(tokens)
    if old == list(words):
        return list(tokens)
    import kaldialign

    pairs = iter(kaldialign.align(old, list(words), ""))
    result = []
    for token in tokens:
        if not is_word(token):
            result.append(token)
            continue
        for old_word, new_word in pairs:
            result += [new_word] if new_word else []
            if old_word:
                break
    trailing = [new_word for _, new_word in pairs]
    final_mark = [result.pop()] if trailing and result and result[-1] in MARKS else []
    return tidy_marks(result + trailing + final_mark)


def written(tokens: Sequence[str]) -> str:
    """A sentence as people write it: a capital first, "I", and no space before a mark or between Chinese characters."""
    text = ""
    for token in tokens:
        after_han = bool(text) and (is_han(text[-1]) or text[-1] in _WIDE_MARKS.values())
        if token in MARKS:
            text += _WIDE_MARKS[token] if after_han else token
        else:
            word = token.capitalize() if not text or token.split("'")[0] == "i" else token
            text += word if not text or (after_han and is_han(word)) else f" {word}"
    return text


def sentences_of(tokens: Iterable[str]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for token in tokens:
        sentences[-1].append(token)
        if token in SENTENCE_ENDS:
            sentences.append([])
    return [sentence for sentence in sentences if words_of(sentence)]
