"""What all groups of settings share."""

from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def listed(value: Any) -> Any:
    """`a,b`, `a b` and `[a, b]` are the same list."""
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return tuple(dict.fromkeys(" ".join(names).replace(",", " ").lower().split()))
    return value
