"""CHAT transcripts: speakers, times and the headers that describe the participant."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from cogspeech.base.errors import UserError
from cogspeech.corpora.transcripts.chat_words import RETRACE, spoken_tokens
from cogspeech.corpora.transcripts.lines import Draft, Line

# An editor may have dropped the marks around a bullet's times, or saved them as something else.
_BULLET = re.compile(r"[\x15•]([^\x15•]*)[\x15•]|(?<![\w:])(\d+_\d+)(?!\w)")
_TIMES = re.compile(r"(\d+)_(\d+)-?$")
_TIER = re.compile(r"([*%@])([^:\t]*)(?::\s*(.*))?$", re.DOTALL)
# With no colon, or no star.
_MISTYPED_CODE = re.compile(r"^(?:\*(\w+);?[\t ]+(?!:)|([A-Z][A-Z\d]{2})(?::[\t ]|\t))", re.MULTILINE)

type Piece = tuple[str, float, float]  # a part of a tier, and its bullet's times


def recognises(text: str) -> bool:
    return bool(re.search(r"^(@Begin\b|@Participants:|\*\w+:\s)", text, re.MULTILINE | re.IGNORECASE))


def _tiers(text: str) -> Iterator[tuple[int, str, str, str]]:
    """(line, kind, name, content). A line that opens no tier continues the one above, even if it has lost its tab."""
    number, text = 1, _MISTYPED_CODE.sub(lambda code: f"*{code[1] or code[2]}:\t", text)
    for block in re.split(r"\n(?=[*%@])|\n +(?=[*%@][\w ]+:)", text):
        if tier := _TIER.match(" ".join(block.replace("\t", " ").split("\n")).strip()):
            yield number, tier[1], tier[2].strip().upper(), tier[3] or ""
        number += 1 + block.count("\n")


def _pieces(tier: str) -> list[Piece]:
    """The tier, cut after each bullet but the last."""
    bullets = [(b.end(), times) for b in _BULLET.finditer(tier) if (times := _TIMES.search(b[1] or b[2] or ""))]
    cuts = [0, *(at for at, _ in bullets[:-1]), len(tier)]
    return [(tier[cuts[n] : cuts[n + 1]], int(t[1]) / 1000, int(t[2]) / 1000) for n, (_, t) in enumerate(bullets)]


def _line(number: int, speaker: str, text: str, pieces: list[Piece], lang: str) -> Line:
    line = Line(str(number), text, speaker, tokens=spoken_tokens(_BULLET.sub(" ", text), lang))
    if pieces:
        line.start, line.end = min(piece[1] for piece in pieces), max(piece[2] for piece in pieces)
    return line


def main_tiers(text: str, lang: str = "") -> list[Line]:
    """Every turn. One with several bullets is cut where another turn lies between two of them."""
    tiers = [(number, name, content, _pieces(content)) for number, kind, name, content in _tiers(text) if kind == "*"]
    middles = sorted((start + end) / 2 for *_, pieces in tiers for _, start, end in pieces)
    lines = []
    for number, speaker, content, pieces in tiers:
        groups = [pieces[:1]]
        for before, piece in pairwise(pieces):
            if bisect_left(middles, before[2]) < bisect_left(middles, piece[1]):
                groups.append([])
            groups[-1].append(piece)
        for group in groups:
            lines.append(_line(number, speaker, "".join(piece[0] for piece in group) or content, group, lang))
    return lines


def participants_facts(text: str, codes: set[str]) -> dict[str, str]:
    """What the headers say about the speaker with one of these codes, and how often they retrace."""
    facts, retraces = {}, 0
    for _, kind, name, content in _tiers(text):
        fields = [field.strip() for field in content.split("|")]
        if kind == "*" and name in codes:
            retraces += len(RETRACE.findall(content))
        elif name == "MEDIA":
            facts["media"] = content.split(",")[0].strip()
        elif name == "ID" and len(fields) > 7 and fields[2].upper() in codes:
            facts |= dict(zip(("age", "sex", "group", "", "", "education"), fields[3:], strict=False))
    if age := re.match(r"(\d+);?(\d*)", facts.get("age", "")):
        facts["age"] = f"{int(age[1]) + int(age[2] or 0) / 12:.4g}"
    return facts | {"retraces": str(retraces)}


def read(draft: Draft, text: str) -> list[Line]:
    headers: Counter[str] = Counter()
    for _, kind, name, content in _tiers(text):
        headers[name] += kind == "@"
        if name == "PARTICIPANTS":
            draft.roles |= {
                entry.split()[0].upper(): entry.split()[-1] for entry in content.split(",") if entry.strip()
            }
        elif name == "ID" and len(fields := [field.strip() for field in content.split("|")]) > 7:
            draft.roles[fields[2].upper()] = fields[7] or draft.roles.get(fields[2].upper(), "")
    if not (lines := main_tiers(text, draft.options.lang)) and not draft.roles:
        raise UserError(f"{draft.path}: not CHAT; it has no @Participants header and no '*PAR:' lines")
    if headers["G"] + headers["BG"] > 1:
        draft.note("merged", "a transcript with several tasks (@G), which are taken together")
    draft.describe = lambda codes: participants_facts(text, codes)
    return lines
