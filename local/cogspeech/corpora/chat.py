"""CHAT transcripts: speakers, times and the headers that describe the participant."""

import re
from collections.abc import Iterator
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.corpora.chat_words import RETRACE, spoken_tokens
from cogspeech.corpora.corpus import Transcript, Turn
from cogspeech.corpora.roles import choose_participant

_BULLET = re.compile("[\x15•]([^\x15•]*)[\x15•]")
_TIMES = re.compile(r"(\d+)_(\d+)-?$")
_TIER = re.compile(r"([*%@])([^:\t]*)(?::\s*(.*))?$", re.DOTALL)


def looks_like_chat(text: str) -> bool:
    return bool(re.search(r"^(@Begin\b|@Participants:|\*\w+:\s)", text, re.MULTILINE | re.IGNORECASE))


def _tiers(text: str) -> Iterator[tuple[str, str, str]]:
    """(kind, name, content). A line that opens no tier continues the one above, even if it has lost its tab."""
    for block in re.split(r"\n(?=[*%@])|\n +(?=[*%@][\w ]+:)", text.strip()):
        if tier := _TIER.match(" ".join(block.replace("\t", " ").split("\n")).strip()):
            yield tier[1], tier[2].strip().upper(), tier[3] or ""


def _turn(tier: str, lang: str) -> Turn:
    spans = [times for bullet in _BULLET.findall(tier) if (times := _TIMES.search(bullet))]
    turn = Turn(spoken_tokens(_BULLET.sub(" ", tier), lang))
    if spans:
        turn.start, turn.end = min(int(span[1]) for span in spans) / 1000, max(int(span[2]) for span in spans) / 1000
    return turn


def main_tiers(text: str, lang: str = "") -> list[tuple[str, Turn]]:
    """Every turn, with its speaker's code."""
    return [(name, _turn(content, lang)) for kind, name, content in _tiers(text) if kind == "*"]


def _facts(identity: list[str]) -> dict[str, str]:
    facts = dict(zip(("age", "sex", "group", "", "", "education"), identity[3:], strict=False))
    if age := re.match(r"(\d+);?(\d*)", facts.get("age", "")):
        facts["age"] = f"{int(age[1]) + int(age[2] or 0) / 12:.4g}"
    return facts


def parse_chat(text: str, path: Path, lang: str) -> Transcript:
    roles: dict[str, str] = {}
    identities: dict[str, list[str]] = {}
    retraces: dict[str, int] = {}
    media = ""
    for kind, name, content in _tiers(text):
        if kind == "*":
            retraces[name] = retraces.get(name, 0) + len(RETRACE.findall(content))
        elif name == "PARTICIPANTS":
            roles |= {entry.split()[0].upper(): entry.split()[-1] for entry in content.split(",") if entry.strip()}
        elif name == "ID" and len(fields := [field.strip() for field in content.split("|")]) > 7:
            identities[fields[2].upper()] = fields
            roles[fields[2].upper()] = fields[7] or roles.get(fields[2].upper(), "")
        elif name == "MEDIA":
            media = content.split(",")[0].strip()
    if not roles and not retraces:
        raise UserError(f"{path}: not CHAT; it has no @Participants header and no '*PAR:' lines")
    turns = main_tiers(text, lang)
    chosen = choose_participant({code: roles.get(code, code) for code in [*roles, *retraces]}, set(retraces), path)
    for code, turn in turns:
        turn.participant = code == chosen
    facts = _facts(identities.get(chosen, [])) | {"media": media, "retraces": str(retraces.get(chosen, 0))}
    return Transcript([turn for _, turn in turns], facts)
