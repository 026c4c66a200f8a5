"""Language codes. Whatever a user types becomes one BCP 47 tag."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import AfterValidator

if TYPE_CHECKING:
    from langcodes import Language

_RIGHT_TO_LEFT = ("Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa")
_MOST_DISTANT_VARIETY = 9  # CLDR puts regional varieties under 10, other languages at 10 or more


@lru_cache(maxsize=1024)
def _parse(tag: str) -> "Language":
    from langcodes import Language

    return Language.get(tag)


@lru_cache(maxsize=1024)
def normalise(name: str) -> str:
    """`DE`, `deu` and `German` give `de`; `pt_BR` gives `pt-BR`."""
    import langcodes

    name = name.strip()
    if langcodes.tag_is_valid(name) and _parse(name).language:
        # NLLB writes kor_Hang for what CLDR, and all other models, call plain ko.
        return langcodes.standardize_tag(name, macro=True).replace("-Hang", "")
    found = _named(name)
    # langcodes skips a last word that it does not know, which would lose a region or a script.
    if found is None or found == _named(name.rpartition(" ")[0]):
        raise ValueError(f"{name!r} is no language; give a code such as de, pt-BR or zh-Hant")
    return found


def is_language(name: str) -> bool:
    try:
        return bool(normalise(name))
    except ValueError:
        return False


def _named(name: str) -> str | None:
    import langcodes

    try:
        language = langcodes.find(name)
    except LookupError:
        return None
    return str(language) if language.language else None


LanguageTag = Annotated[str, AfterValidator(normalise)]


def base(tag: str) -> str:
    """The language without its script and region."""
    return tag.partition("-")[0]


@lru_cache(maxsize=1024)
def english_name(tag: str) -> str:
    """The name for prompts, such as `Portuguese (Brazil)`."""
    return _parse(tag).display_name()


@lru_cache(maxsize=1024)
def script(tag: str) -> str:
    """The ISO 15924 code of the script that the tag names or implies."""
    return _parse(tag).maximize().script or "Zyyy"


def direction(tag: str) -> str:
    return "rtl" if script(tag) in _RIGHT_TO_LEFT else "ltr"


def with_region(tag: str) -> str:
    """With the likeliest region, as in `de-DE`."""
    full = _parse(tag).maximize()
    return f"{full.language}-{full.territory}" if full.territory else tag


def closest(tag: str, offered: Iterable[str]) -> str | None:
    """The offered code, in any spelling, that is the same language in the same script."""
    import langcodes

    codes: dict[str, str] = {}
    for code in sorted(offered, key=len):
        if langcodes.tag_is_valid(code) and _parse(code).language:
            codes.setdefault(normalise(code), code)
    alike = [known for known in codes if script(known) == script(tag)]
    best, _ = langcodes.closest_match(tag, alike, max_distance=_MOST_DISTANT_VARIETY)
    return codes.get(best)


class Pair(NamedTuple):
    """A direction of translation."""

    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"

    def slots(self) -> dict[str, str]:
        """What a template may say of it."""
        source, target = map(english_name, self)
        code = self.target.replace("-", "_")
        return {"source_lang": source, "target_lang": target, "target_code": code}
