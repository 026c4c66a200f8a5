"""What the columns of a glossary hold, going by its first row."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from docmt.schemas.glossary import SOURCE, TARGET
from docmt.schemas.languages import base, english_name, normalise

KEEP, STATUS = "keep", "status"

_HEADINGS = {
    SOURCE: r"(source|src|original)( (term|text|word|language))?s?|terms?|words?",
    TARGET: r"(target|tgt|trg)( (term|text|word|language))?s?|translations?|translated( term)?",
    KEEP: r"dnt|do not translate|don'?t translate|keep|no translate|untranslatable",
    STATUS: r"(term )?status",
}
_WITH_CODE = regex.compile(r"(.*?)\s*[\[(]([a-z]{2,3}(?:[-_]\w{2,4}){0,2})[\])]", regex.IGNORECASE)
# They are codes of languages too, but head other columns far more often.
_NOT_CODES = {"id", "pos", "def", "ref", "key", "tag", "url", "use", "cat", "doc", "num"}


def roles_of(headings: Sequence[str]) -> list[str | None]:
    """For each column a language, one of `_HEADINGS`, or None. Empty if these are terms."""
    roles = [_role(heading) for heading in headings]
    sides = {role for role in roles if role in (SOURCE, TARGET)}
    if len(sides) == 2 or (sides == {SOURCE} and not any(headings[1:])):
        return [role if role in _HEADINGS else None for role in roles]
    languages = {role for role in roles if role and role not in _HEADINGS}
    if len(languages) + len(sides) < 2 and not (sides and KEEP in roles):
        return []
    return [None if len(languages) > 1 and role in sides else role for role in roles]


def _role(heading: str) -> str | None:
    if coded := _WITH_CODE.fullmatch(heading):  # `Term [fr]`, `French (fr)`, `Description [fr]`
        name, code = coded.groups()
        if not name or _role(name) in (SOURCE, TARGET) or language(name) == base(code.lower()):
            return language(code)
    plain = regex.sub(r"[_-]", " ", heading.lower())
    role = next((role for role, names in _HEADINGS.items() if regex.fullmatch(names, plain)), None)
    return role or language(regex.sub(r"(?i)^terms?[ _-]|[ _-]terms?$", "", heading))


@lru_cache(maxsize=1024)
def language(name: str) -> str | None:
    """By its code, or by its name in any language."""
    try:
        tag = normalise(name)
    except ValueError:
        return None
    # Most words of three letters are some language's code, and many longer ones some name.
    is_meant = len(base(tag)) == 2 or name in (tag, english_name(tag))
    is_whole = name.replace("_", "-").lower() == tag.lower() or not regex.search(r"[\[\d]", name)
    return tag if is_meant and is_whole and name.lower() not in _NOT_CODES else None
