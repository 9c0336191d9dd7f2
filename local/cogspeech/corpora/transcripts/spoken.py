"""The words of ordinary written text: what was said, and none of the transcriber's notes."""

import html
import re
import unicodedata

from cogspeech.base.text import PAUSES, UNKNOWN, pause_token, tokenize
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.times import STAMP_IN_TEXT

# Innermost first, so that repeating it takes nested notes apart.
NOTE = re.compile(
    r"\(\(([^()]*)\)\)|\(([^()]*)\)|\[([^\[\]]*)\]|\{([^{}]*)\}|【([^【】]*)】|〔([^〔〕]*)〕"
    r"|<(?![ \d])([^<>]*)>(?!\s*\[/)"
    r"|(?<![\w*])\*([^\s*][^*]*)\*(?![\w*])"
)
_OPEN_BRACKET = re.compile(r"[(\[{【〔]")
_ELIDED_LETTERS = re.compile(r"(?<=[a-z])\(([a-z]{1,2})\)|(?<!\S)\(([a-z]{1,3})\)(?=[a-z])", re.IGNORECASE)
_UNINTELLIGIBLE = re.compile(
    r"inaud|unintel|incompreh|unclear|indistinct|indecipher|indiscern|^(?:unk|spn|x+|\?+|unv\.?)$|[听聽]不清|不清楚|[无無]法辨",
    re.IGNORECASE,
)
_PAUSE = re.compile(
    r"(\.{1,3})|pause([123])|(?:(?:pause|silence):? *)?(\d*[.,]?\d+) *(?:s|secs?|seconds?)?(?: pause)?", re.IGNORECASE
)
_BARE_UNINTELLIGIBLE = re.compile(r"\b(?:xxx+|yyy)\b|(?<!\S)(?:\?{3,}|_{3,})(?!\S)", re.IGNORECASE)
# Breaths as conversation analysis writes them, CHAT's events, Sphinx's noises, and addresses.
_NO_WORD = re.compile(r"(?<![\w'])(?:[.∙·]h+|hh+)\b|&=\S+|\+\+\w+\+\+|https?://\S+", re.IGNORECASE)
_LENGTHENING = re.compile(r"(?<=[a-z]):+(?=[a-z])")
_HTML_ENTITY = re.compile(r"&#?\w+;")
_DEEPEST = 4
_KEPT = {token: chr(0xF0000 + number) for number, token in enumerate((UNKNOWN, *PAUSES))}  # stand-ins without brackets


def _token_for(note: str) -> str:
    """A note about a pause or about speech that was not understood leaves a token; any other, nothing."""
    if pause := _PAUSE.fullmatch(note):
        dots, level, seconds = pause.groups()
        if seconds:
            return pause_token(float(seconds.replace(",", ".")))
        return PAUSES[(len(dots) if dots else int(level)) - 1]
    return UNKNOWN if _UNINTELLIGIBLE.search(note) else ""


def without_notes(draft: Draft, text: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        note = match[match.lastindex or 0].strip()
        token = UNKNOWN if not note and match[0][0] == "(" else _token_for(note)
        if token:
            return f" {_KEPT[token]} "
        draft.no_speech["notes in brackets"] += 1
        return " "

    text = _ELIDED_LETTERS.sub(lambda match: match[1] or match[2], text)
    for _ in range(_DEEPEST):
        text, count = NOTE.subn(replacement, text)
        if not count:
            break
    return text


def spoken_tokens(draft: Draft, line: Line) -> list[str]:
    text = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), line.text or "")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    text, stamps = STAMP_IN_TEXT.subn(" ", without_notes(draft, text.replace("**", "")))
    draft.no_speech["time stamps inside turns"] += stamps
    if bracket := _OPEN_BRACKET.search(text):
        raise draft.error(line, f"a note opens with '{bracket[0]}' and never closes; close it")
    for token, stand_in in _KEPT.items():
        text = text.replace(stand_in, token)
    text = _BARE_UNINTELLIGIBLE.sub(UNKNOWN, _NO_WORD.sub(" ", _LENGTHENING.sub("", text)))
    return tokenize(text, draft.options.lang)
