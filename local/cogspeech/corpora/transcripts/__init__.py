"""One recording's transcript.

Each format has a small reader that gives `Line`s. What follows is shared: speaker labels (labels.py), who is assessed
(speakers.py), what was said (spoken.py) and times (turns.py). Whatever is not understood is refused, never speech.
"""

from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.files import check_size
from cogspeech.corpora import sheet
from cogspeech.corpora.corpus import ReadOptions, Transcript
from cogspeech.corpora.sheet import read_noting_encoding
from cogspeech.corpora.transcripts import chat, elan, headerless, plain, subtitles, textgrid, turn_table, word
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import Cast
from cogspeech.corpora.transcripts.turns import to_transcript

MAX_MEGABYTES = 20
_CHAT_SUFFIXES = (".cha", ".chat", ".cex")
SUFFIXES = (*_CHAT_SUFFIXES, ".lab", ".textgrid", ".srt", ".vtt", ".sbv", ".eaf", ".docx", *sheet.SUFFIXES)


def _lines(draft: Draft) -> list[Line]:
    """Text files are told apart by their content."""
    path, suffix = draft.path, draft.path.suffix.lower()
    if suffix == ".eaf":
        return elan.read(draft)
    if suffix in sheet.WORKBOOK_SUFFIXES:
        return turn_table.read(draft, "") or turn_table.refuse(path)
    text = word.text_of(draft) if suffix == ".docx" else read_noting_encoding(path, draft.notes)
    if text.lstrip().startswith(("{\\rtf", "<?xml", "<html", "<!DOCTYPE", '{"', '[{"', "%PDF")):
        raise UserError(f"{path}: not plain text, whatever its name; export it as text")
    if suffix == ".textgrid" or textgrid.recognises(text):
        return textgrid.read(draft, text)
    if suffix in _CHAT_SUFFIXES or chat.recognises(text):
        return chat.read(draft, text)
    if subtitles.recognises(text):
        return subtitles.read(draft, text)
    if (lines := turn_table.read(draft, text)) is not None:
        return lines
    if (lines := headerless.read(draft, text)) is not None:
        return lines
    if suffix in (".csv", ".tsv", ".tab"):
        turn_table.refuse(path)
    return plain.read(draft, text)


def read_transcript(path: Path, speaker: str = "", options: ReadOptions | None = None) -> Transcript:
    """`speaker` is the id of the person assessed, which a transcript may use as their label."""
    check_size(path, MAX_MEGABYTES)
    if path.suffix.lower() not in (*SUFFIXES, ""):
        raise UserError(f"{path}: not a transcript format of docs/transcripts.md; save it as .txt or .docx")
    options = options or ReadOptions()
    draft = Draft(path, Cast.of(options.participant, options.examiner, speaker), options)
    return to_transcript(draft, _lines(draft))
