"""What the challenge downloads share: labels in side tables, and a fixed test set."""

from collections.abc import Mapping
from pathlib import Path

from cogspeech.base.errors import UserError, unknown
from cogspeech.corpora.corpus import Corpus, Recording
from cogspeech.corpora.fields import describe, files_in, gathering
from cogspeech.corpora.sheet import Row, find_rows

_ALIASES = {
    **dict.fromkeys(("adressfname", "tkdname", "name", "filename"), "id"),
    **dict.fromkeys(("dx", "diagnosis"), "label"),
    "gender": "sex",
}
AD_LABELS = {
    **dict.fromkeys(("cc", "cn", "0", "control"), "control"),
    **dict.fromkeys(("cd", "ad", "1", "probablead"), "ad"),
}


def side_tables(root: Path, corpus: Corpus) -> dict[str, Row]:
    """Each recording's cells from every table below the root that has an id with a label, an MMSE, an age or a sex."""
    rows: dict[str, Row] = {}
    for path in files_in(root, ".txt", ".csv"):
        with gathering(corpus):
            if table := find_rows(path, ("id", "label|mmse|age|sex"), _ALIASES):
                corpus.sources.append(path)
            for row in table or []:
                known = rows.setdefault(row["id"].removesuffix(".wav").casefold(), Row(row.where, {}))
                known.cells |= {column: text for column, text in row.cells.items() if row.value(column)}
    return rows


def apply_tables(recording: Recording, rows: Mapping[str, Row], labels: Mapping[str, str], folders: set[str]) -> None:
    """The class comes from the folder where it has one, and from the tables otherwise."""
    row = rows.get(recording.id.casefold(), Row("", {}))
    describe(recording, row, ["mmse"])
    in_folder = [labels[name] for name in folders if name in labels and not name.isdigit()]
    recording.label = in_folder[0] if in_folder else labels.get(row["label"].casefold(), "")
    if row.value("label") and not recording.label:
        raise UserError(f"{row.where}: {unknown('label', row['label'], labels)}")
    recording.fold = "test" if any(name.startswith("test") or name.endswith("-test") for name in folders) else "train"


def folders_below(path: Path, root: Path) -> set[str]:
    return {name.lower() for name in path.relative_to(root).parts[:-1]}
