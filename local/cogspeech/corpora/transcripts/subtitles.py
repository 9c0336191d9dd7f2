"""Subtitles: SRT, WebVTT and YouTube's SBV, as Zoom, Teams and recognisers export them."""

import html
import re
from itertools import pairwise

from cogspeech.corpora.transcripts.labels import carry_labels, take_labels
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.times import CLOCK, seconds_of

_CUE = re.compile(rf"^ *({CLOCK})(?: *--> *|,(?=\d+:))({CLOCK})(?:[ \t]+\w+:\S+)*[ \t]*$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^>]+)>")
_STYLING = re.compile(r"</?(?:[ibucv]|font|ruby|rt|lang)\b[^>]*>|<[\d:.]+>|\{\\[^}]*\}")
_NO_CUE = re.compile(r"(?:NOTE|STYLE|REGION)\b")


def recognises(text: str) -> bool:
    return bool(_CUE.search(text)) or text.startswith("WEBVTT")


def _cue_lines(cue: Line) -> list[Line]:
    """One for each speaker in the cue."""
    text = html.unescape(_STYLING.sub("", _VOICE.sub(lambda voice: f"\n\0{voice[1].strip()}\0", cue.text or "")))
    lines = []
    for written in filter(None, map(str.strip, text.split("\n"))):
        _, speaker, said = written.split("\0", 2) if written[0] == "\0" else ("", "", written)
        lines.append(Line(cue.place, said.strip(), speaker, cue.start, cue.end))
    return lines


def read(draft: Draft, text: str) -> list[Line]:
    cues = list(_CUE.finditer(text))
    lines: list[Line] = []
    number, position = 1, 0
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        number, position = number + text.count("\n", position, cue.start()), cue.start()
        body = text[cue.end() : following.start() if following else None]
        said, *others = re.split(r"\n[ \t]*\n", body)
        if not said.strip() and len(others) > 1 and not _NO_CUE.match(others[0]):  # Word spaces the lines out
            said = others[0]
        elif following and not others:  # no empty line before the next cue's number
            said = re.sub(r"\n\d+\s*$", "", said)
        if "-->" in body:
            raise draft.error(Line(str(number), ""), "the next cue's times cannot be read; write 00:00:01,000")
        lines += _cue_lines(Line(str(number), said, "", seconds_of(cue[1]), seconds_of(cue[2])))
    if not any(line.speaker for line in lines):
        lines = take_labels(lines, draft.cast)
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
