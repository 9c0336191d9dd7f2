"""The keys of an --inference_config file."""

from collections.abc import Sequence
from dataclasses import dataclass

from cogspeech.base.config import check_choice, check_positive
from cogspeech.base.errors import UserError


@dataclass
class DecodeConf:
    search: str = "auto"  # auto: graph for a CTC-only model, beam for one with a decoder
    # Beam search; ESPnet's names.
    beam_size: int = 10
    ctc_weight: float = 0.3
    penalty: float = 0.0
    maxlenratio: float = 0.0
    minlenratio: float = 0.0
    # Graph search. Dev WER picks from the two lists.
    lm_weights: Sequence[float] = (0.2, 0.35, 0.5, 0.7, 1.0)
    insertion_penalties: Sequence[float] = (-3.0, -1.5, 0.0, 1.5)
    graph_beam: float = 14.0
    max_active: int = 2000

    def __post_init__(self) -> None:
        check_choice("search", self.search, ("auto", "graph", "beam", "greedy"))
        check_positive(self, "beam_size", "graph_beam", "max_active")
        if not 0 <= self.ctc_weight <= 1:
            raise UserError("'ctc_weight' must lie between 0 and 1")
        if not self.insertion_penalties or min(self.lm_weights, default=0) <= 0:
            raise UserError("give at least one insertion penalty, and LM weights above zero")

    def search_for(self, training_ctc_weight: float) -> str:
        if self.search in ("graph", "greedy") and training_ctc_weight == 0:
            raise UserError(f"'search: {self.search}' needs a model with CTC; use 'search: beam'")
        return ("graph" if training_ctc_weight == 1 else "beam") if self.search == "auto" else self.search
