"""A model's small files, from a folder or from the Hugging Face hub."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair, base
from docmt.schemas.settings import Settings

_SAMPLE = 1 << 20


class NoSuchModel(InputError):
    """The hub answered, and has no model of that name."""


def is_folder(name: str) -> bool:
    return Path(name).is_dir()


def hub_revision(card: ModelCard) -> str | None:
    """The revision to ask the hub for. A folder's is only a hash of its files."""
    return None if is_folder(card.name) else card.revision


def fetch(name: str, revision: str | None, filename: str) -> Path | None:
    """The file, or None if the model has none such. A cached file costs no request."""
    if is_folder(name):
        return path if (path := Path(name, filename)).exists() else None

    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, filename, revision=revision)
    if cached is not None:
        return Path(cached) if isinstance(cached, str) else None
    try:
        return Path(hf_hub_download(name, filename, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None


def read_json(name: str, revision: str | None, filename: str) -> dict[str, Any]:
    path = fetch(name, revision, filename)
    return json.loads(path.read_bytes()) if path else {}


def describe(settings: Settings, name: str, pairs: Collection[Pair]) -> ModelCard:
    """The card of a hub model or a folder, with its revision pinned."""
    try:
        path = fetch(name, settings.revision, "config.json")
    except (OSError, ValueError) as error:
        raise _unavailable(name, error, pairs) from error
    config = json.loads(path.read_bytes()) if path else {}
    if path is None or "model_type" not in config:
        raise InputError(
            f"{name} is no transformers model: it has no config.json with a model_type"
        )
    if is_folder(name):
        name, revision = str(Path(name).resolve()), _hash_folder(Path(name))
    else:
        revision = path.parent.name  # the cache names a snapshot after its commit
    config |= config.get("text_config", {})
    longest = config.get("max_position_embeddings") or config.get("n_positions")
    if config.get("is_encoder_decoder"):
        return ModelCard.of(
            settings, name, longest or 512, revision=revision, architecture=config["model_type"]
        )
    return ModelCard.of(settings, name, longest, revision=revision)


def _unavailable(name: str, error: Exception, pairs: Collection[Pair]) -> InputError:
    from huggingface_hub.errors import RepositoryNotFoundError

    smaller = []
    if all(base(source) == "en" and base(to) in ("de", "fr", "ro") for source, to in pairs):
        smaller.append("google-t5/t5-small")
    if len(pairs) == 1:
        smaller += [opus_name(pair) for pair in pairs]
    smaller.append("facebook/nllb-200-distilled-600M (non-commercial)")
    others = ", ".join(other for other in smaller if other.split()[0] != name)
    kind = NoSuchModel if isinstance(error, RepositoryNotFoundError) else InputError
    cause = str(error.__cause__ or error).strip().partition("\n")[0]
    return kind(
        f"{name} is no folder, and cannot be had from the model hub ({cause}). "
        f"Small models to try with --model: {others}"
    )


def opus_name(pair: Pair) -> str:
    return f"Helsinki-NLP/opus-mt-{base(pair.source)}-{base(pair.target)}"


def _hash_folder(folder: Path) -> str:
    """Training changes nearly every weight, so each file's size and middle tell models apart."""
    digest = hashlib.sha1()
    for path in sorted(path for path in folder.iterdir() if path.is_file()):
        size = path.stat().st_size
        with path.open("rb") as file:
            file.seek(max(0, (size - _SAMPLE) // 2))
            digest.update(f"{path.name} {size}".encode() + file.read(_SAMPLE))
    return digest.hexdigest()
