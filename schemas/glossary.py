"""A glossary's entries, whichever file they come from."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict, RootModel, field_validator

from docmt.schemas.languages import Pair, base, closest, is_language, normalise

SOURCE, TARGET = "source", "target"
"""They stand for the languages of a glossary that names none."""

LONGEST_TERM = 200  # characters
REJECTED = ("deprecated", "superseded", "notrecommended", "forbidden", "obsolete", "rejected")
"""The statuses of a term that is listed so that it is not used."""


class Entry(RootModel[dict[str, tuple[str, ...]]]):
    """One concept: its terms by language. A term alone, with no other, is not to be translated."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @field_validator("root", mode="before")
    @classmethod
    def _tidied(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        found = {}
        for language, terms in given.items():
            written = terms if isinstance(terms, list | tuple) else [] if terms is None else [terms]
            if own := tuple(filter(None, (" ".join(str(term).split()) for term in written))):
                found[language if language in (SOURCE, TARGET) else normalise(language)] = own
            if any(len(term) > LONGEST_TERM for term in own):
                raise ValueError(f"a term has over {LONGEST_TERM} characters")
        return found

    def pairs(self, pair: Pair) -> Iterator[tuple[str, str]]:
        """Each source term with each of its translations."""
        for source in self._terms(pair.source, SOURCE):
            targets = self._terms(pair.target, TARGET) if len(self.root) > 1 else [source]
            yield from ((source, target) for target in targets)

    def _terms(self, language: str, side: str) -> tuple[str, ...]:
        return self.root.get(side) or self.root.get(_closest(language, tuple(self.root)), ())


def as_entries(terms: Any) -> Any:
    """A mapping from terms to their translations is a glossary that names no languages."""
    if isinstance(terms, Mapping):
        if len(terms) > 1 and all(_is_a_code(term) for term in terms):
            raise ValueError("these keys are languages; put each such entry in a list")
        return [{SOURCE: term, TARGET: own} for term, own in terms.items()]
    return terms


def _is_a_code(term: Any) -> bool:
    return (
        isinstance(term, str) and len(base(term)) == 2 and term[:2].islower() and is_language(term)
    )


@lru_cache(maxsize=1024)
def _closest(language: str, offered: tuple[str, ...]) -> str:
    return closest(language, set(offered) - {SOURCE, TARGET}) or ""
