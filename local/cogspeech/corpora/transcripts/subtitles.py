"""Subtitles: SRT, WebVTT and YouTube's SBV, as Zoom, Teams and recognisers export them."""

import html
import re
from itertools import pairwise

from cogspeech.base.errors import UserError
from cogspeech.corpora.transcripts.headers import FOOTER
from cogspeech.corpora.transcripts.labels import carry_labels, is_name, take_labels
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.times import CLOCK, seconds_of

_CUE = re.compile(  # a word processor may have mended the arrow
    rf"^ *({CLOCK})( *(?:[-–—]+>|→) *|,(?=\d+:))({CLOCK})(?:[ \t]+\w+:\S+)*[ \t]*$", re.MULTILINE
)
_TWO_TIMES = re.compile(r"^ *\d+:\d.{0,20}[->] *\d+:\d", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^>]+)>")
_STYLING = re.compile(r"</?(?:[ibucv]|font|ruby|rt|lang)\b[^>]*>|<[\d:.]+>|\{\\[^}]*\}")
_NO_CUE = re.compile(r"(?:NOTE|STYLE|REGION)\b")


def recognises(text: str) -> bool:
    return text.startswith("WEBVTT") or any(cue[2].strip() in ("-->", ",") for cue in _CUE.finditer(text))


def _cue_lines(cue: Line) -> list[Line]:
    """One for each speaker in the cue."""
    text = html.unescape(_STYLING.sub("", _VOICE.sub(lambda voice: f"\n\0{voice[1].strip()}\0", cue.text or "")))
    lines = []
    for written in filter(None, map(str.strip, text.split("\n"))):
        _, speaker, said = written.split("\0", 2) if written[0] == "\0" else ("", "", written)
        lines.append(Line(cue.place, said.strip(), speaker, cue.start, cue.end))
    return lines


def _said(draft: Draft, place: str, body: str, is_last: bool) -> str:
    """A cue's text, from all that stands between its times and the next cue's."""
    if not is_last:  # less the next cue's name, or its number with or without empty lines around it
        body = re.sub(r"\n[ \t]*\n[^\n]+\n$|\n\d+\s*\n$", "\n", body)
    paragraphs = [part.strip() for part in re.split(r"\n\s*\n", body) if part.strip()]
    said, *others = [part for part in paragraphs if not _NO_CUE.match(part)] or [""]
    if any(not FOOTER.match(other) for other in others) or _TWO_TIMES.search(said):
        raise draft.error(
            Line(place, ""), "text outside any cue follows this one; mend its times, or remove the empty line"
        )
    return said


def _names_on_first_lines(cues: list[list[Line]], draft: Draft) -> None:
    """Teams writes the speaker on a line of its own."""
    firsts = [cue[0].text or "" for cue in cues]
    if all(len(cue) > 1 for cue in cues) and all(is_name(first, draft.cast) for first in firsts):
        for cue in cues:
            cue[1].speaker = cue[0].text or ""
            cue.pop(0)


def read(draft: Draft, text: str) -> list[Line]:
    found = list(_CUE.finditer(text))
    cues, number, position = [], 1, 0
    for cue, following in zip(found, [*found[1:], None], strict=False):
        number, position = number + text.count("\n", position, cue.start()), cue.start()
        said = _said(draft, str(number), text[cue.end() : following.start() if following else None], not following)
        cues.append(_cue_lines(Line(str(number), said, "", seconds_of(cue[1]), seconds_of(cue[3]))))
    if _TWO_TIMES.search(text, 0, found[0].start() if found else len(text)):
        raise UserError(f"{draft.path}: the first cue's times cannot be read; write 00:00:01,000 --> 00:00:03,000")
    _names_on_first_lines(list(filter(None, cues)), draft)
    lines = [line for cue in cues for line in cue]
    if not any(line.speaker for line in lines):
        lines = take_labels(draft, lines)
    for above, line in pairwise(lines):
        both_dashed = above.place == line.place and (above.text or "")[:1] == (line.text or "")[:1] == "-"
        if not line.speaker and (both_dashed or (line.text or "").startswith(">>")):
            raise draft.error(line, "the speaker changes here, but has no label; write 'Participant:' and 'Examiner:'")
    carry_labels(lines)
    joined: list[Line] = []
    for line in lines:
        if joined and (joined[-1].place, joined[-1].speaker) == (line.place, line.speaker):
            joined[-1].text = f"{joined[-1].text} {line.text}"
        else:
            joined.append(line)
    return joined
