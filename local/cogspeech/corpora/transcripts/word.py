"""Word documents (.docx), as the text that they show: tracked changes count as accepted."""

import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cogspeech.base.errors import UserError
from cogspeech.corpora.transcripts.lines import HEADERS, Draft

_MAX_XML_MEGABYTES = 200
_UNSEEN = {"del", "moveFrom", "txbxContent", "pPr", "rPr"}
_SPACING = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_struck_out(run: Element) -> bool:
    marks = (mark for mark in run.iterfind("{*}rPr/*") if _name(mark) in ("strike", "dstrike", "vanish"))
    return any(set(mark.attrib.values()).isdisjoint(("0", "false")) for mark in marks)


def _text(element: Element) -> str:
    name = _name(element)
    if name in _UNSEEN or (name == "r" and _is_struck_out(element)):
        return ""
    if name == "t":
        return element.text or ""
    if name in _SPACING:
        return _SPACING[name]
    inner = "".join(map(_text, element))
    return f"{inner} " if name == "p" else inner


def _is_heading(paragraph: Element) -> bool:
    styles = (value for style in paragraph.iterfind("*/{*}pStyle") for value in style.attrib.values())
    return any(style.startswith(("Title", "Subtitle", "Heading")) for style in styles)


def _lines(draft: Draft, parent: Element) -> Iterator[str]:
    """A line a paragraph, and one with tabs for each row of a table."""
    for element in parent:
        if _name(element) == "tr":
            yield "\t".join(" ".join(_text(cell).split()) for cell in element.iterfind("{*}tc"))
        elif _name(element) != "p":
            yield from _lines(draft, element)
        elif _is_heading(element) and not draft.cast.is_speaker(_text(element)):
            draft.no_speech[HEADERS] += 1
            yield ""
        else:
            yield _text(element)


def text_of(draft: Draft) -> str:
    try:
        with zipfile.ZipFile(draft.path) as archive:
            if archive.getinfo("word/document.xml").file_size > _MAX_XML_MEGABYTES * 2**20:
                raise UserError(f"{draft.path}: unpacks to more than {_MAX_XML_MEGABYTES} MB; is it the right file?")
            document = ElementTree.fromstring(archive.read("word/document.xml"))
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):
        raise UserError(f"{draft.path}: not a Word document; save it again as .docx or .txt") from None
    return "\n".join(_lines(draft, document))
