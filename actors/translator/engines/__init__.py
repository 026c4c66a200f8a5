"""The engines, by name. Each is imported only when it is chosen."""

import os
import shutil
import subprocess
from collections.abc import Callable, Collection
from dataclasses import replace
from pkgutil import resolve_name

from docmt.actors import extras
from docmt.actors.translator.engines.interface import Engine
from docmt.actors.translator.models import lookup
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

ENGINES = {
    "vllm": "docmt.actors.translator.engines.vllm:VllmEngine",
    "openai": "docmt.actors.translator.engines.openai:OpenAIEngine",
    "ctranslate2": "docmt.actors.translator.engines.ctranslate2:CTranslate2Engine",
}


def engine_class(name: str) -> type[Engine]:
    """One of `ENGINES`, or a user's own as `module:Class`."""
    if name not in ENGINES and ":" not in name:
        raise InputError(f"no engine {name!r}; choose {', '.join(ENGINES)}, or give module:Class")
    try:
        found: type[Engine] = resolve_name(ENGINES.get(name, name))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"engine {name!r} cannot be imported: {error}") from error
    return found


def has_local_gpu() -> bool:
    """Asks another process: touching CUDA in this one would keep vLLM from forking."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return False
    return b"GPU " in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout


def choose_model(
    settings: Settings, pairs: Collection[Pair], has_gpu: Callable[[], bool] = has_local_gpu
) -> ModelCard:
    """The engine and the model for these settings. No weights are read."""
    name = settings.engine or ("openai" if settings.endpoint else "ctranslate2")
    may_use_vllm = not (settings.engine or settings.endpoint) and extras.has("vllm")
    if may_use_vllm and (
        not settings.model or lookup.describe(settings, settings.model, pairs).chat
    ):
        name = "vllm" if has_gpu() else name
    return replace(engine_class(name).describe(settings, pairs), engine=name)
