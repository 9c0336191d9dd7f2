"""The model card."""

from collections.abc import Iterator

from cogspeech.assess.assessment import DISCLAIMER
from cogspeech.base.privacy import MIN_PEOPLE
from cogspeech.base.study import Study
from cogspeech.report.sections import Block, Heading, Paragraph, Rows, corpus_section, score_sections, versions_section


def model_card(system: str, corpus: str, study: Study, rows: Rows, verdicts: Rows, caveat: str) -> Iterator[Block]:
    yield from (Heading(1, f"Model card: {system}"), Paragraph(DISCLAIMER, True))
    if caveat:
        yield Paragraph(caveat, True)
    yield Paragraph(
        f"Trained on {corpus} (language: {study.lang}). The system was named before any score was seen. "
        "The scores below are from people that it had not learned from, with 95% intervals; "
        "the model was then fitted again on everybody. "
        "Its probabilities and 90% score intervals are calibrated on those held-out predictions, so they assume "
        "this corpus's task, equipment and shares of the classes."
    )
    yield Paragraph(
        f"It holds no recordings or transcripts, and no word or phrase that fewer than {MIN_PEOPLE} of the training "
        "people used, apart from those of any outside text or language model that the confs name. "
        "Its weights were still learned from those people: handle it under the corpus's data-use agreement."
    )
    yield from corpus_section(study)
    yield from score_sections(rows, verdicts)
    yield from versions_section()
