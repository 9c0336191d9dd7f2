"""A trained system, packed to move, and used on new recordings."""

from cogspeech.assess.assessment import Assessment
from cogspeech.assess.model import Model

__all__ = ["Assessment", "Model"]
