"""Where a scorer's model runs, and in which precision."""

import gc

import torch
import transformers

from docmt.actors.relevance.card import ScorerCard


def placed(card: ScorerCard) -> tuple[str, torch.dtype]:
    """bfloat16 is nearly three times as fast where the hardware has it, and slower elsewhere."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if card.on_gpu and torch.cuda.is_available():
        device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        device, native = "cpu", torch.cpu.get_capabilities().get("avx512_bf16", False)
    half = card.dtype == "bfloat16" or (card.dtype == "auto" and native)
    return device, torch.bfloat16 if half else torch.float32


def release_gpu() -> None:
    """Hand the memory of models that are gone to whichever loads next."""
    gc.collect()
    torch.cuda.empty_cache()
