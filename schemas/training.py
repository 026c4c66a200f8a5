"""What is recorded of prepared data, and of a model in training."""

from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel, Field

from docmt.schemas.form import Form

Split = Literal["train", "dev", "test"]


class Example(BaseModel):
    """One request as a model would get it, with the reply that it is to learn."""

    input: str
    forced: str = ""
    """What the decoder is given before it writes. No loss is taken on it."""
    target: str
    source_lang: str
    target_lang: str
    document: str | None = None
    tokens: int = 0
    """Of the three texts together, for batches of like length."""
    synthetic: bool = False
    """The source is a back-translation."""


class Prepared(BaseModel):
    """`prepared.json`, which is written last."""

    version: Literal[1] = 1
    model: str
    revision: str | None = None
    form: Form = Form()
    documents: dict[Split, int] = Field(default_factory=dict)
    examples: dict[Split, int] = Field(default_factory=dict)
    synthetic: int = 0
    """The training examples that come from back-translation."""
    relabelled: Counter[str] = Field(default_factory=Counter)
    """The documents whose language was named wrongly, such as `olo to krl`."""
    left_out: Counter[str] = Field(default_factory=Counter)
    """The segments that are in no example, by reason."""
    unreadable_rows: int = 0


class Trained(BaseModel):
    """`training.json`. Losses and speed are those of the last attempt."""

    version: Literal[1] = 1
    settings: dict[str, Any]
    """Those that decide the weights, with the base model's revision and the data's hash."""
    finished: bool = False
    steps: int = 0
    epochs: float = 0
    loss: float | None = None
    dev_loss: float | None = None
    added: str = ""
    """The characters that were added to the vocabulary."""
    seconds: float = 0
    """Spent in the trainer's loop."""
