"""TermBase eXchange, in its editions of 2008 and 2019."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docmt.schemas.glossary import REJECTED

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_YES = ("yes", "true")
_UNTRANSLATABLE = {"translatable": ("no", "false"), "donottranslate": _YES}


def read(data: bytes) -> Iterator[tuple[str, dict[str, list[str]]]]:
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"not valid XML: {error}") from None
    if not _all(root, "martif", "tbx"):
        raise ValueError("this XML is not TBX; export the glossary as TBX or CSV")
    for number, concept in enumerate(_all(root, "termEntry", "conceptEntry"), 1):
        terms: dict[str, list[str]] = {}
        for section in _all(concept, "langSet", "langSec"):
            groups = [g for g in _all(section, "tig", "ntig", "termSec") if not _is(g, *REJECTED)]
            groups.sort(key=lambda group: not _is(group, "preferred"))
            own = ["".join(term.itertext()) for group in groups for term in _all(group, "term")]
            terms.setdefault(section.get(_LANGUAGE) or section.get("lang", ""), []).extend(own)
        if any(_says_untranslatable(note) for note in _all(concept, "termNote", "descrip")):
            yield from ((f"entry {number}", {language: own}) for language, own in terms.items())
        elif sum(map(any, terms.values())) > 1:  # here, one language alone is work in progress
            yield f"entry {number}", terms


def _all(parent: Element, *names: str) -> list[Element]:
    return [element for element in parent.iter() if element.tag.rpartition("}")[2] in names]


def _is(group: Element, *statuses: str) -> bool:
    notes = ((_plain(note.get("type")), _plain(note.text)) for note in _all(group, "termNote"))
    return any((kind if text in _YES else text).startswith(statuses) for kind, text in notes)


def _says_untranslatable(note: Element) -> bool:
    kind = _plain(note.get("type")).removeprefix("x")
    return _plain(note.text) in (*_UNTRANSLATABLE.get(kind, ()), "donottranslate")


def _plain(text: str | None) -> str:
    return "".join(filter(str.isalpha, text or "")).lower()
