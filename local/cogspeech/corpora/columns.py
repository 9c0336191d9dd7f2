"""What each column of a corpus's table is for. Where that is in doubt, the user is asked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.labels import CONTROL_NAMES, SCORES
from cogspeech.corpora.fields import find_file
from cogspeech.corpora.folds import split_named
from cogspeech.corpora.sheet import Row, plain_text

MEANINGS = ("recording", "speaker", "label", "audio", "transcript", "fold", "age", "sex", "education", *SCORES)
MEANINGS += ("channel", "participant_label")
_ID = r"(?:_?(?:id|code|no|nr|number))?"
_FILE = r"(?:_?(?:file|name|path))*"
_SCORE = r"(?:(?:total|global|baseline)_)?(?:{})(?:_?(?:total|score|global|sum|raw|baseline|30|[总總]?得?分))*"
_OTHER_NAMES = {
    "recording": rf"(?:recording|session){_ID}",
    "speaker": rf"(?:speaker|spk|participant|subject|subj|patient|person){_ID}|pid|ptid"
    r"|(?:患者|受[试試]者|被[试試])(?:[编編][号號])?",
    "label": r"(?:(?:clinical|final|current|cognitive|class)_)?(?:diagnosis|dx|label)(?:_(?:group|label|category))?"
    r"|diagnostic_(?:group|category)|(?:cognitive|dementia)_status|[诊診][断斷]",
    "audio": rf"(?:audio|wav|sound|media|video){_FILE}|recording_?(?:file|path){_FILE}|[录錄]音|音[频頻]",
    "transcript": rf"(?:transcript|transcription){_FILE}|(?:text|chat)_?(?:file|path){_FILE}|[转轉][录錄写寫]|逐字稿",
    "fold": r"(?:cv_|data_)?(?:fold|split|partition)(?:_id)?|train_test(?:_split)?",
    "age": r"(?:(?:participant|patient|subject)_)?age(?:_(?:in_)?(?:years|yrs|y))?"
    r"(?:_at_(?:visit|test|testing|recording|assessment|session|interview|exam|baseline))?|年[龄齡]",
    "sex": r"(?:(?:participant|patient|subject)_)?(?:sex|gender)(?:_(?:m_f|f_m|at_birth))?|性[别別]",
    "education": r"(?:(?:years|yrs)_(?:of_)?)?(?:education|educ|edu|schooling)(?:_(?:in_)?(?:years|yrs|y))?"
    r"|受?教育年[限数數]",
    "cdr_sob": _SCORE.format("cdr_?(?:sob|sb|sum_of_boxes|sum)"),
    **{score: _SCORE.format(score) for score in ("mmse", "moca", "cdr", "fluency")},
}
_REDCAP_IDS = ("record_id", "study_id")  # of the person
_MAY_BE_LABEL = ("class", "group", "status", "condition", "category", "组别", "組別", "分组", "分組")
_YES_OR_NO = {"no", "false", "0", "negative", "normal"}  # as likely to be about smoking as about dementia
CHANNELS = {"left": 1, "l": 1, "right": 2, "r": 2, **{str(number): number for number in range(1, 65)}}


def _meaning(name: str) -> str:
    if name in MEANINGS:
        return name
    return next((meaning for meaning, pattern in _OTHER_NAMES.items() if re.fullmatch(pattern, name)), "")


def is_header(names: list[str]) -> bool:
    meanings = set(map(_meaning, names))
    return len(set(names) - {""}) > 1 and not meanings.isdisjoint(("audio", "transcript"))


def _values(rows: Sequence[Row], name: str) -> set[str]:
    return {plain_text(row.value(name)) for row in rows} - {""}


def _label_column(table: Path, rows: Sequence[Row], named: list[str], unused: list[str]) -> list[str]:
    """'group' may be a site, so the cells decide: the label is the column that names a control class."""
    if "label" in named:
        return ["label"]
    candidates = named + [name for name in unused if name in _MAY_BE_LABEL and _values(rows, name)]
    with_controls = [name for name in candidates if _values(rows, name) & CONTROL_NAMES]
    if len(named) == 1 and with_controls in ([], named):
        return named
    if len(with_controls) == 1 and not named:
        return with_controls
    doubtful = candidates or [name for name in unused if _values(rows, name) & (CONTROL_NAMES - _YES_OR_NO)]
    if doubtful:
        which = " or ".join(f"'{name}'" for name in doubtful)
        raise UserError(f"{table}: is {which} the class to predict? Name that column 'label', or add an empty 'label'")
    return []


def _has_a_file(rows: Sequence[Row], name: str, folder: Path) -> bool:
    for row in rows:
        try:
            if find_file(row, name, folder):
                return True
        except UserError:
            continue
    return False


def column_meanings(table: Path, rows: Sequence[Row], targets: Sequence[str]) -> dict[str, str]:
    """Each column's meaning, or '' for one that is not used. A column in `targets` keeps its own name."""
    header = [name for name in rows[0].cells if name]
    by_meaning = defaultdict(list)
    for name in header:
        by_meaning[name if name in targets else _meaning(name)].append(name)
    unused = by_meaning.pop("", [])
    by_meaning["speaker"] = by_meaning["speaker"] or [name for name in unused if name in _REDCAP_IDS][:1]
    if not by_meaning["speaker"]:
        raise UserError(f"{table}: needs the columns: speaker; give that name to the column of each person's id")
    by_meaning["label"] = _label_column(table, rows, by_meaning["label"], unused)
    splits = [name for name in header if {"train", "test"} <= set(map(split_named, _values(rows, name)))]
    by_meaning["fold"] = list(dict.fromkeys(by_meaning["fold"] + splits))
    if not _values(rows, "channel") <= CHANNELS.keys() | {"0"}:  # such as "phone"
        by_meaning["channel"] = []
    for kind, other in (("audio", "transcript"), ("transcript", "audio")):
        # A name that only resembles ours, over files that are not there, is a record of something else.
        is_guess = by_meaning[kind] and kind not in by_meaning[kind] and by_meaning[other]
        if is_guess and not any(_has_a_file(rows, name, table.parent) for name in by_meaning[kind]):
            by_meaning[kind] = []
    meanings = dict.fromkeys(header, "")
    for meaning, names in by_meaning.items():
        if len(names) > 1 and (meaning not in names or (meaning == "fold" and splits)):
            raise UserError(f"{table}: the columns '{names[0]}' and '{names[1]}' both mean '{meaning}'; rename one")
        if names:
            meanings[meaning if meaning in names else names[0]] = meaning
    return meanings
