"""The words of a CHAT main tier: what was said, and none of the transcriber's judgements."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from cogspeech.base.text import PAUSES, UNKNOWN, pause_token, tidy_marks, tokenize

_ITEM = re.compile(r"\[[^\]]*\]|\+<|&[{}]\S+|[<>]|[^\s<>\[\]]+")
_REPEAT = re.compile(r"\[x\s*(\d{1,2})\]", re.IGNORECASE)
RETRACE = re.compile(r"\[/(?:/{1,2}|-|\?)?\]")
_PAUSE = re.compile(r"\((?:(\.{1,3})|(?:(\d+):)?(\d+\.\d*|\.\d+))\)")
_ENDING = re.compile(r"(\+[^\w\s]*[.?!]|[.?!,;„‡。，？！]+)[”\"]?$")
# Conversation analysis writes ((comments)) and breaths.
_NO_WORD = re.compile(r"\(\([^()]*\)\)|(?<!\S)(?:[.∙·]h+|hh+)(?!\S)")
_STUTTER = re.compile("↫[^↫]*↫")
# Overlap brackets, stress, lengthening, tone and voice marks that CHAT writes inside words.
_DECORATION = re.compile(r"[⌈⌉⌊⌋]\d?|[\x01\x02():^ˈˌἩΫ∙·⁇¹²³⁴-⁹#]")
_OLD_FILLERS = set("uh um er eh ah hm mm uhm erm hmm umm oh huh mhm 嗯 呃 啊".split())
_UNINTELLIGIBLE = {"xxx", "yyy", "www", "xx", "yy"}


def _plain(word: str) -> str:
    word = _DECORATION.sub("", re.split("[@$]", _STUTTER.sub("", word))[0])
    word = "".join(c for c in word if c in "+~" or unicodedata.category(c) not in ("So", "Sm"))
    # A digit in a CHAT word is a tone number: numerals are always spelled out.
    return re.sub(r"(?<=[^\W\d])\d+", "", word)


def _word_tokens(item: str, lang: str) -> list[str]:
    item = re.sub(r"&=.*", "", item).lstrip("“‹〔")
    if not item or item.startswith(("0", "+", "&*", "&{", "&}")):
        return []
    word = _plain(item.lstrip("&-+~"))
    if word.lower() in _UNINTELLIGIBLE:
        return [UNKNOWN]
    tokens = tokenize(word, lang)
    is_filler = item.startswith("&-") or (item[1:2] not in "+~" and word.lower() in _OLD_FILLERS)
    if item.startswith("&") and not is_filler and tokens:
        return tokenize("".join(tokens).rstrip("-") + "-", lang)
    return tokens


@lru_cache(maxsize=50_000)
def _item_tokens(item: str, lang: str) -> Sequence[str]:
    if item.isalpha() and item.isascii() and item.lower() not in _UNINTELLIGIBLE:
        return tokenize(item)
    if pause := _PAUSE.fullmatch(item):
        dots, minutes, seconds = pause.groups()
        return [PAUSES[len(dots) - 1] if dots else pause_token(60 * int(minutes or 0) + float(seconds))]
    if not (ending := _ENDING.search(item)):
        return _word_tokens(item, lang)
    mark = "?" if set("?？") & set(ending[1]) else "." if set(".!。！") & set(ending[1]) else ","
    return [*_word_tokens(item[: ending.start()], lang), mark]


def spoken_tokens(tier: str, lang: str = "") -> list[str]:
    tokens: list[str] = []
    opened: list[int] = []
    scope = 0  # where the last word or <group> began: that is what a bracket code applies to
    for item in _ITEM.findall(_NO_WORD.sub(" ", tier)):
        if item == "<":
            opened.append(len(tokens))
        elif item == ">":
            scope = opened.pop() if opened else scope
        elif repeat := _REPEAT.fullmatch(item):
            if len(tokens) - scope < 100:  # nested repeats may not multiply without bound
                tokens += tokens[scope:] * (int(repeat[1]) - 1)
        elif not item.startswith("["):
            scope = len(tokens)
            tokens += _item_tokens(item, lang)
    return tidy_marks(tokens)
