"""Blocks as Markdown."""

import re
from collections.abc import Iterable, Iterator

from cogspeech.report.sections import Block, Heading, Table


def _escape(text: object) -> str:
    """Users' labels and names stay text."""
    return re.sub(r"([\\`*|<>&]|\](?=[(\[:]))", r"\\\1", str(text))


def markdown(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Heading):
            yield f"{'#' * block.level} {_escape(block.text)}"
        elif isinstance(block, Table):
            for cells in (block.header, ["---"] * len(block.header), *block.rows):
                yield f"| {' | '.join(map(_escape, cells))} |"
        else:
            yield f"**{_escape(block.text)}**" if block.strong else _escape(block.text)
        yield ""
