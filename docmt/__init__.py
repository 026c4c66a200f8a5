"""docmt translates whole documents, so that each reads as one text.

The names are imported on first use, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docmt.api import (
        Translator,
        evaluate,
        export,
        forecast,
        postedit,
        postedit_files,
        prepare,
        probe_contrastive,
        probe_merged,
        report,
        retrieve,
        serve,
        sweep,
        terms,
        train,
        translate,
        translate_corpus,
        translate_files,
    )
    from docmt.schemas.document import Document, Segment, Status
    from docmt.schemas.errors import DocmtError, EngineError, InputError

__all__ = [
    "DocmtError",
    "Document",
    "EngineError",
    "InputError",
    "Segment",
    "Status",
    "Translator",
    "evaluate",
    "export",
    "forecast",
    "postedit",
    "postedit_files",
    "prepare",
    "probe_contrastive",
    "probe_merged",
    "report",
    "retrieve",
    "serve",
    "sweep",
    "terms",
    "train",
    "translate",
    "translate_corpus",
    "translate_files",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in ("docmt.schemas.errors", "docmt.schemas.document", "docmt.api"):
            if found := getattr(import_module(module), name, None):
                return found
    raise AttributeError(f"module 'docmt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
