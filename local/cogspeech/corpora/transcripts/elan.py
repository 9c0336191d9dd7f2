"""ELAN's own files (.eaf)."""

from xml.etree import ElementTree

from cogspeech.base.errors import UserError
from cogspeech.corpora.corpus import NOT_USED
from cogspeech.corpora.transcripts.lines import Draft, Line
from cogspeech.corpora.transcripts.roles import plain_name
from cogspeech.corpora.transcripts.tiers import Tiers, lines_of

type Times = tuple[float | None, float | None]


def _is_reference(tier_id: str) -> bool:
    """In a common template the timed tier holds only numbers, and its child the words."""
    return plain_name(tier_id).split("_")[0] in ("ref", "id")


def _annotation_times(root: ElementTree.Element) -> dict[str, Times]:
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times: dict[str, Times] = {}
    for annotation in root.iter("ALIGNABLE_ANNOTATION"):
        start, end = (slots.get(annotation.get(f"TIME_SLOT_REF{side}")) for side in (1, 2))
        times[annotation.get("ANNOTATION_ID", "")] = (
            (int(start) / 1000, int(end) / 1000) if start and end else (None, None)
        )
    for annotation in root.iter("REF_ANNOTATION"):
        times[annotation.get("ANNOTATION_ID", "")] = times.get(annotation.get("ANNOTATION_REF", ""), (None, None))
    return times


def read(draft: Draft) -> list[Line]:
    try:
        root = ElementTree.parse(draft.path).getroot()
        times = _annotation_times(root)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"{draft.path}: not a whole ELAN file ({error}); save it again in ELAN") from None
    worded = {tier.get("TIER_ID") for tier in root.iter("TIER") if "".join(tier.itertext()).strip()}
    tiers: Tiers = {}
    for tier in root.iter("TIER"):
        name, parent = tier.get("TIER_ID", ""), tier.get("PARENT_REF", "")
        if parent in worded and not _is_reference(parent):
            draft.note(NOT_USED, f"the tier '{name}', which annotates another")
            continue
        speaker = "" if draft.cast.is_speaker(name) else tier.get("PARTICIPANT", "")
        for annotation in tier.iterfind("ANNOTATION/*"):
            key, text = annotation.get("ANNOTATION_ID", ""), annotation.findtext("ANNOTATION_VALUE", "")
            text = text if name in worded else "speech"  # segmented, but not yet transcribed
            tiers.setdefault(name, []).append(
                Line(f" tier '{name}', {key}", text, speaker, *times.get(key, (None, None)))
            )
    return lines_of(draft, tiers)
