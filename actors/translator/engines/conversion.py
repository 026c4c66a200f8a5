"""Converts a transformers model to CTranslate2's format, once for each revision."""

import logging
from pathlib import Path

from filelock import FileLock

from docmt.actors import hub
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import EngineError

log = logging.getLogger(__name__)


def converted(card: ModelCard) -> Path:
    """The folder of the int8 model, in the `assets` folder of the Hugging Face cache."""
    from huggingface_hub import cached_assets_path

    folder = cached_assets_path("docmt", "ctranslate2", Path(card.name).name) / str(card.revision)
    if not folder.exists():
        with FileLock(folder.with_suffix(".lock")):  # replicas on one machine start together
            if not folder.exists():
                _convert(card, folder.with_suffix(".partial")).rename(folder)
    return folder


def _convert(card: ModelCard, folder: Path) -> Path:
    log.info("Converting %s for CTranslate2. This is done once.", card.name)
    import transformers
    from ctranslate2.converters import TransformersConverter

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        converter = TransformersConverter(
            card.name, revision=hub.hub_revision(card.name, card.revision)
        )
        converter.convert(str(folder), quantization="int8", force=True)
    except (OSError, ValueError) as error:
        raise EngineError(f"{card.name} cannot be converted for CTranslate2: {error}") from error
    return folder
