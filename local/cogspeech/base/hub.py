"""Pretrained models, by their name on the Hugging Face hub or from a folder."""

from pathlib import Path
from typing import Any

from cogspeech.base.errors import UserError

TEXT_ENCODERS = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}


def _is_empty_tokenizer(loaded: Any) -> bool:
    """What transformers returns, without complaint, where it finds a model's config and no vocabulary."""
    return hasattr(loaded, "get_vocab") and not loaded.get_vocab().keys() - loaded.get_added_vocab().keys()


def from_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """`kind.from_pretrained`, from the cache where it can, so that a machine with no network keeps working."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for offline in (True, False):
        try:
            loaded = kind.from_pretrained(name, local_files_only=offline, trust_remote_code=False, **options)
            if _is_empty_tokenizer(loaded):
                raise OSError("its tokenizer's files are missing")
            return loaded
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0][:150]
    raise UserError(f"could not load the model '{name}' ({cause}); check the name, or give a folder that holds it")


def export_model(name: str, directory: Path, is_text: bool) -> Path:
    """Save an encoder as safetensors, whatever form it came in, unless that has been done."""
    import transformers

    if not directory.exists():
        reader = transformers.AutoTokenizer if is_text else transformers.AutoFeatureExtractor
        for kind in (transformers.AutoModel, reader):
            from_pretrained(kind, name).save_pretrained(directory)
    return directory
