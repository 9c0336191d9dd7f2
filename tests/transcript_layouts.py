"""Turns of (speaker, start, end, text), saved as other programs save them."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr


def clock(seconds, mark="."):
    whole, milliseconds = divmod(round(1000 * seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{milliseconds:03}"


def by_speaker(turns):
    return {who: [turn for turn in turns if turn[0] == who] for who, *_ in turns}


def srt(turns):
    cues = (f"{clock(a, ',')} --> {clock(b, ',')}\n{who}: {text}\n" for who, a, b, text in turns)
    return "\n".join(f"{number}\n{cue}" for number, cue in enumerate(cues, 1))


def vtt(turns):
    cues = (
        f"{n}-c7/a\n{clock(a)} --> {clock(b)}\n<v {who}>{escape(text)}</v>\n"
        for n, (who, a, b, text) in enumerate(turns)
    )
    return "WEBVTT\n\nNOTE probable AD\n\n" + "\n".join(cues)


def elan_text(turns):
    rows = (
        f"{who}\t\t{clock(a)}\t{a}\t{clock(b)}\t{b}\t{clock(b - a)}\t{b - a:.3f}\t{text}\n" for who, a, b, text in turns
    )
    return "".join(rows)


def audacity(turns):
    return "".join(f"{a:.6f}\t{b:.6f}\t{who}: {text}\n" for who, a, b, text in turns)


def table(turns):
    return "Start (ms);End (ms);Speaker name;Text\n" + "".join(
        f'{round(1000 * a)};{round(1000 * b)};{who};"{text}"\n' for who, a, b, text in turns
    )


def tiers(named):
    """A TextGrid, from each tier's (start, end, text)."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", "xmax = 9999"]
    lines += ["tiers? <exists>", f"size = {len(named)}", "item []:"]
    for number, (name, intervals) in enumerate(named.items(), 1):
        lines += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0", "xmax = 9999"]
        lines.append(f"intervals: size = {len(intervals)}")
        for count, (start, end, text) in enumerate(intervals, 1):
            lines += [f"intervals [{count}]:", f"xmin = {start}", f"xmax = {end}", f'text = "{text}"']
    return "\n".join(lines) + "\n"


def textgrid(turns):
    return tiers({who: [turn[1:] for turn in own] for who, own in by_speaker(turns).items()})


def eaf(turns):
    times = sorted({time for _, a, b, _ in turns for time in (a, b)})
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{time}" TIME_VALUE="{round(1000 * time)}"/>' for time in times)
    body = ""
    for number, (who, own) in enumerate(by_speaker(turns).items()):
        body += f'<TIER TIER_ID="utterance {number}" PARTICIPANT={quoteattr(who)}>'
        for _, a, b, text in own:
            body += (
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{a}" TIME_SLOT_REF1="t{a}" TIME_SLOT_REF2="t{b}">'
            )
            body += f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
        body += f'</TIER><TIER TIER_ID="errors {number}" PARENT_REF="utterance {number}"><ANNOTATION>'
        body += f'<REF_ANNOTATION ANNOTATION_ID="r{number}" ANNOTATION_REF="a{own[0][1]}">'
        body += "<ANNOTATION_VALUE>paraphasia</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
    document = f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"
    return f'<?xml version="1.0" encoding="UTF-8"?>{document}'


def word_document(body):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return saved.getvalue()


def docx(turns):
    """With a title, a header, and a tracked change in each turn."""
    body = '<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr><w:r><w:t>memory clinic</w:t></w:r></w:p>'
    body += "<w:p><w:r><w:t>Diagnosis: probable AD</w:t></w:r></w:p>"
    for who, a, b, text in turns:
        body += f"<w:p><w:r><w:t>[{clock(a)} - {clock(b)}] {escape(who)}:</w:t><w:tab/></w:r>"
        body += "<w:del><w:r><w:delText>wrong</w:delText></w:r></w:del>"
        body += f"<w:ins><w:r><w:t>{escape(text)}</w:t></w:r></w:ins></w:p>"
    return word_document(body)


# Those that keep every start and end, by a file name for each.
TIMED = {
    "a.srt": srt,
    "a.vtt": vtt,
    "elan.txt": elan_text,
    "audacity.txt": audacity,
    "a.csv": table,
    "a.TextGrid": textgrid,
    "a.eaf": eaf,
    "a.docx": docx,
}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
