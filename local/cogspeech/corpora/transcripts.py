"""One recording's transcript: CHAT, TextGrid, a table of turns, or plain text."""

import re
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text
from cogspeech.base.text import tokenize
from cogspeech.corpora import sheet
from cogspeech.corpora.chat import looks_like_chat, parse_chat
from cogspeech.corpora.corpus import Transcript, Turn
from cogspeech.corpora.roles import choose_participant, is_participant, is_role, plain_name

MAX_MEGABYTES = 20
_CHAT_SUFFIXES = (".cha", ".chat", ".cex")
SUFFIXES = (*_CHAT_SUFFIXES, ".lab", ".textgrid", *sheet.SUFFIXES)
_TURN_COLUMNS = ("start|role", "text|end")
_TURN_ALIASES = {
    **dict.fromkeys(("begin", "onset", "start_time", "starttime", "tmin", "from"), "start"),
    **dict.fromkeys(("stop", "offset", "end_time", "endtime", "tmax", "to"), "end"),
    **dict.fromkeys(("speaker", "who", "tier", "spk"), "role"),
    **dict.fromkeys(("transcript", "transcription", "utterance", "words", "content"), "text"),
}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d*)?)")
_SILENCE_LABELS = {"sil", "sp", "spn", "<p:>", "<eps>"}


def _mark_participant(turns: list[tuple[str, Turn]], speaker: str, path: Path) -> Transcript:
    def name(role: str) -> str:
        return "participant" if is_participant(role) or plain_name(role) == plain_name(speaker) else plain_name(role)

    roles = {name(role): name(role) for role, _ in turns}
    chosen = choose_participant(roles, set(roles), path)
    for role, turn in turns:
        turn.participant = name(role) == chosen
    ordered = [turn for _, turn in turns]
    if all(turn.start is not None for turn in ordered):
        ordered.sort(key=lambda turn: turn.start or 0)
    return Transcript(ordered)


def _seconds(row: sheet.Row, column: str) -> float | None:
    if clock := _CLOCK.fullmatch(row[column]):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + sheet.parse_number(clock[3])
    return row.number(column)


def turns_from_rows(rows: list[sheet.Row], speaker: str, path: Path, lang: str, unit: float = 1.0) -> Transcript:
    turns = []
    has_text, has_roles = any(row["text"] for row in rows), any(row["role"] for row in rows)
    for row in rows:
        start, end = _seconds(row, "start"), _seconds(row, "end")
        if (start is None) != (end is None) or not 0 <= (start or 0) <= (end or 0):
            raise UserError(f"{row.where}: a turn needs a start and a later end, in seconds, or neither")
        if has_roles and not row["role"]:
            raise UserError(f"{row.where}: this turn has no role; write participant or examiner")
        turn = Turn(tokenize(row["text"], lang) if has_text else None)
        if start is not None and end is not None:
            turn.start, turn.end = start * unit, end * unit
        turns.append((row["role"] or "participant", turn))
    return _mark_participant(turns, speaker, path)


def _read_textgrid(path: Path, speaker: str, lang: str) -> Transcript:
    from praatio import textgrid

    try:
        grid = textgrid.openTextgrid(str(path), False, "silence", "rename")
    except Exception:  # praatio raises whatever its slicing happens to hit
        raise UserError(f"{path}: not a readable TextGrid; in Praat, use 'Save as text file'") from None
    tiers = [tier for tier in grid.tiers if tier.tierType == "IntervalTier" and "phon" not in tier.name.lower()]
    turns = [
        (re.sub(r"\s*-\s*words$", "", tier.name), Turn(tokenize(label, lang), start, end))
        for tier in tiers
        for start, end, label in tier.entries
        if label.lower() not in _SILENCE_LABELS
    ]
    return _mark_participant(turns, speaker, path)


def _parse_plain(text: str, speaker: str, path: Path, lang: str) -> Transcript:
    """A line is a turn. 'Examiner:' or the like at its start holds until the next such name."""
    turns, role = [], ""
    for line in filter(str.strip, text.splitlines()):
        if (named := re.match(r"\s*([\w -]{1,20})[:：](.*)", line)) and (is_role(named[1]) or named[1] == speaker):
            role, line = named[1], named[2]
        turns.append((role, Turn(tokenize(line, lang))))
    if not role:
        return Transcript([turn for _, turn in turns])
    # What precedes the first name is a title.
    transcript = _mark_participant([(role, turn) for role, turn in turns if role], speaker, path)
    if not any(turn.participant for turn in transcript.turns):
        raise UserError(f"{path}: some lines name their speaker; start the participant's with 'Participant:'")
    return transcript


def read_transcript(path: Path, speaker: str = "", lang: str = "") -> Transcript:
    suffix = path.suffix.lower()
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise UserError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB for a transcript; is it the right file?")
    if suffix == ".textgrid":
        return _read_textgrid(path, speaker, lang)
    if suffix in sheet.SUFFIXES and suffix != ".txt":
        return turns_from_rows(sheet.read_sheet(path, _TURN_COLUMNS, _TURN_ALIASES), speaker, path, lang)
    if suffix not in (*SUFFIXES, ""):
        raise UserError(f"{path}: transcripts are read from .cha, .txt, .TextGrid, .csv, .tsv or .xlsx; convert it")
    text = read_text(path)
    if suffix in _CHAT_SUFFIXES or looks_like_chat(text):
        return parse_chat(text, path, lang)
    if rows := sheet.find_rows(path, ("start", "end", "text"), _TURN_ALIASES):
        return turns_from_rows(rows, speaker, path, lang)
    return _parse_plain(text, speaker, path, lang)
