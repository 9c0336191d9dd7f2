"""Corpus readers: each turns one layout into a `Corpus`, and does nothing else."""

import importlib
from dataclasses import replace
from pathlib import Path

from cogspeech.base.errors import UserError, unknown
from cogspeech.corpora.corpus import Corpus, ReadOptions

# A layout is a module here with `recognises(path)` and `read(path, options)`. The first to recognise a path reads it.
LAYOUTS = ("kaldi", "table", "commonvoice", "iwslt", "adresso", "adress", "taukadial", "pitt", "chat_folder")
_DOWNLOADS = ("adress", "pitt")


def read_corpus(path: Path, layout: str, options: ReadOptions) -> Corpus:
    if not path.exists():
        raise UserError(f"{path}: no such file or folder; check the corpus path")
    if layout != "auto" and layout not in LAYOUTS:
        raise UserError(unknown("layout", layout, LAYOUTS))
    for name in LAYOUTS if layout == "auto" else [layout]:
        reader = importlib.import_module(f"{__name__}.{name}")
        if reader.recognises(path):
            return reader.read(path, replace(options, drop_impossible_times=name in _DOWNLOADS))
    expected = "any layout" if layout == "auto" else f"the {layout} layout"
    raise UserError(f"{path}: not in {expected} of docs/corpora.md; name the corpus's table or its top folder")
