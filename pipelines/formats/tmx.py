"""Translation Memory eXchange: read as a source with its references, and written as a memory."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from lxml import etree

from docmt.actors.language import tags
from docmt.pipelines.formats import xml_files
from docmt.pipelines.formats.source import InputFile, Row
from docmt.pipelines.formats.structured import NOT_IN_XML
from docmt.pipelines.formats.xml_files import XML, Element, name_of
from docmt.schemas.document import Document, Status
from docmt.schemas.errors import InputError
from docmt.schemas.languages import closest, is_language, normalise
from docmt.schemas.settings.translation import Settings

_DOCUMENT = ("x-document", "docid", "document", "x-filename", "file", "txt::doc. no.")
_PARAGRAPH = ("x-paragraph", "paragraph")


def read(file: InputFile, settings: Settings) -> Iterator[Row]:
    """Units in a row that name the same document are one. Without names, the file is."""
    try:
        root = xml_files.parse(file.read_whole())
        if name_of(root) != "tmx":
            raise ValueError("this XML is not TMX")
        units = [(unit, _variants(unit)) for unit in root.iter("{*}tu")]
        source, target = _languages(root, {tag for _, own in units for tag in own}, settings)
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    for name, own in groupby(units, lambda each: _property(each[0], _DOCUMENT)):
        segments = []
        for unit, variants in own:
            segment: dict[str, Any] = {"source": variants.get(source, "")}
            number, note = _property(unit, _PARAGRAPH) or "", unit.findtext("{*}note")
            segment |= {"reference": variants[target]} if target in variants else {}
            segment |= {"paragraph": int(number)} if number.isdecimal() else {}
            segments += [segment | ({"note": note} if note else {})] * (source in variants)
        row = {"source_lang": source or None, "target_lang": target, "segments": segments}
        yield Row(str(file), row | {"id": name or PurePosixPath(file.path).stem})


def _property(unit: Element, names: tuple[str, ...]) -> str | None:
    own = (p.text for p in unit.iterchildren("{*}prop") if (p.get("type") or "").lower() in names)
    return next(own, None)


def _variants(unit: Element) -> dict[str, str]:
    found = {}
    for variant in unit.iterchildren("{*}tuv"):
        language = variant.get(f"{XML}lang") or variant.get("lang") or ""
        if is_language(language) and (segment := variant.find("{*}seg")) is not None:
            found[normalise(language)] = " ".join(_text(segment).split())
    return found


def _text(element: Element) -> str:
    """Without the native codes that `bpt`, `ept`, `ph` and `it` hold."""
    parts = ((_text(c) if name_of(c) == "hi" else "") + (c.tail or "") for c in element)
    return (element.text or "") + "".join(parts)


def _languages(root: Element, found: set[str], settings: Settings) -> tuple[str, str | None]:
    listed = " and ".join(sorted(found))
    if not found:
        return "", None
    target = closest(settings.target_lang, found) if settings.target_lang else None
    others = found - {target}
    stated = (each.get("srclang", "") for each in root.iter("{*}header", "{*}tu"))
    named = settings.source_lang or next(filter(is_language, stated), "")
    source = closest(normalise(named), others) if is_language(named) else None
    if source is None and (settings.source_lang or len(others) != 1):
        raise ValueError(f"it is in {listed}; name one of them with --from")
    source = source or min(others)
    if not settings.target_lang and len(found) > 2:
        raise ValueError(f"it is in {listed}; choose one with --to")
    return source, target if settings.target_lang else min(found - {source}, default=None)


def write(documents: Iterable[Document], file: BinaryIO) -> None:
    """Only what has been translated, and as plain text."""
    facts = {"creationtool": "docmt", "creationtoolversion": version("docmt"), "o-tmf": "docmt"}
    facts |= {"segtype": "block", "adminlang": "en", "srclang": "*all*", "datatype": "plaintext"}
    header = etree.tostring(etree.Element("header", facts))
    file.write(
        b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n%b\n<body>\n' % header
    )
    for document in documents:
        for unit in _units(document):
            file.write(etree.tostring(unit, encoding="UTF-8", pretty_print=True))
    file.write(b"</body>\n</tmx>\n")


def _units(document: Document) -> Iterator[Element]:
    for index, segment in enumerate(document.segments):
        if not segment.translation or segment.status is Status.COPIED:
            continue
        unit = etree.Element("tu", srclang=document.pair.source)
        name = document.origin.path if document.id is None else document.id
        facts = [(_DOCUMENT[0], name), (_PARAGRAPH[0], segment.paragraph)]
        for kind, fact in [*facts, *(("x-flag", flag) for flag in segment.flags)]:
            if fact is not None:
                etree.SubElement(unit, "prop", type=kind).text = NOT_IN_XML.sub("", str(fact))
        covered = document.segments[index : index + (segment.covers or 1)]
        source = " ".join(each.source for each in covered)
        for language, said in zip(document.pair, (source, segment.translation), strict=True):
            variant = etree.SubElement(unit, "tuv", {f"{XML}lang": language})
            plain = NOT_IN_XML.sub("", tags.readable(said, segment.markup))
            etree.SubElement(variant, "seg").text = plain
        yield unit
