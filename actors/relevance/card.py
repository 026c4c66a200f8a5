"""A scorer's card: the facts that the driver settles once and hands to every replica."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from docmt.actors.hub import Model


@dataclass
class TermCounts:
    """One language of a background corpus."""

    sentences: int = 0
    holding: Counter[str] = field(default_factory=Counter)
    """For each term, the number of sentences that have it."""


@dataclass(frozen=True)
class ScorerCard:
    name: str
    encoder: Model | None = None
    lm: Model | None = None
    shortlist: int = 0
    dtype: str = "auto"
    background: dict[str, TermCounts] = field(default_factory=dict, repr=False)
    """By language, without script and region."""
    on_gpu: bool = False

    def __str__(self) -> str:
        models = " and ".join(model.name for model in (self.lm, self.encoder) if model)
        return f"{self.name} ({models})" if models else self.name

    @property
    def has_model(self) -> bool:
        return bool(self.encoder or self.lm)

    @cached_property
    def pinned(self) -> dict[str, str | None]:
        """The settings that name a model or a corpus, by what they held when they were read."""
        counts = {name: vars(each) for name, each in self.background.items()}
        digest = hashlib.sha1(json.dumps(counts, sort_keys=True).encode()).hexdigest()
        return {
            "encoder": str(self.encoder) if self.encoder else None,
            "lm": str(self.lm) if self.lm else None,
            "idf": digest if counts else None,
        }
