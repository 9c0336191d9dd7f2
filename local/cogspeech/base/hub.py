"""Pretrained models, by their name on the Hugging Face hub or from a folder."""

from typing import Any

from cogspeech.base.errors import UserError


def from_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, from the cache where it can, so that a machine with no network keeps working."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for offline in (True, False):
        try:
            return kind.from_pretrained(name, local_files_only=offline, **options)
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0][:150]
    raise UserError(f"could not load the model '{name}' ({cause}); check the name, or give a folder that holds it")
