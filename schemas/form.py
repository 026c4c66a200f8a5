"""The input form that a sentence-level model learns. It is the `docmt` entry of its config.json."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from docmt.schemas.languages import LanguageTag, Pair, closest

ENTRY = "docmt"


class Direction(BaseModel):
    """A pair of languages, and what stands before each of its inputs."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    source_lang: LanguageTag
    target_lang: LanguageTag
    prefix: str = ""
    source_tags: tuple[str, ...] = ()

    @property
    def pair(self) -> Pair:
        return Pair(self.source_lang, self.target_lang)


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    version: Literal[1] = 1
    settings: dict[str, Any] = {}
    """Those that it was trained with. They are the defaults for translating with it."""
    directions: tuple[Direction, ...] = ()
    added: str = ""
    """The characters that training added to the vocabulary."""
    reads: str = ""
    """Those of them that a source shows as they are. The others were mostly copied, behind
    markers, and so still are: the model has not learned to read them."""

    def direction(self, pair: Pair) -> Direction | None:
        """The one for these languages, or for regional varieties of them."""
        source = closest(pair.source, {each.source_lang for each in self.directions})
        own = {each.target_lang: each for each in self.directions if each.source_lang == source}
        return own.get(closest(pair.target, own) or "")
