"""Any documents as XLIFF 1.2, for a reviewer: a unit for each segment, and its flags as notes."""

from collections.abc import Iterable
from typing import BinaryIO

from lxml import etree

from docmt.actors.language import tags
from docmt.actors.language.retagging import Retagging
from docmt.pipelines.formats.structured import NOT_IN_XML
from docmt.pipelines.formats.xliff import AUTHOR
from docmt.pipelines.formats.xml_files import XML, Element, append_text
from docmt.schemas.document import Document, Segment, Status

_NAMESPACE = "urn:oasis:names:tc:xliff:document:1.2"


def write(documents: Iterable[Document], file: BinaryIO) -> None:
    """The elements are made without a namespace, and get the root's from where they stand."""
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<xliff xmlns="{_NAMESPACE}" version="1.2">\n'
    file.write(head.encode())
    for document in documents:
        if document.segments:
            file.write(etree.tostring(_file(document), encoding="UTF-8") + b"\n")
    file.write(b"</xliff>\n")


def _file(document: Document) -> Element:
    name = document.origin.path if document.id is None else str(document.id)
    facts = {"original": NOT_IN_XML.sub("", name), "datatype": "plaintext", "product-name": AUTHOR}
    facts |= {"source-language": document.pair.source, "target-language": document.pair.target}
    file = etree.Element("file", facts)
    body = etree.SubElement(file, "body")
    body.text = "\n"
    for index, segment in enumerate(document.segments):
        if segment.source.strip():
            body.append(_unit(index, segment))
    return file


def _unit(index: int, segment: Segment) -> Element:
    unit = etree.Element("trans-unit", {"id": str(index), f"{XML}space": "preserve"})
    unit.text, unit.tail = "\n  ", "\n"
    is_tagged = bool(segment.markup) and tags.are_balanced(segment.source)
    _add(unit, "source", segment.source, segment if is_tagged else None)
    if translation := segment.translation:
        if is_tagged and not tags.are_sound(segment.source, translation):
            translation = Retagging(segment.source, translation).by(())
        target = _add(unit, "target", translation, segment if is_tagged else None)
        needs_a_look = segment.status is Status.FLAGGED or segment.flags
        target.set("state", "needs-review-translation" if needs_a_look else "translated")
    covers = [f"also translates the next {segment.covers - 1}"] if segment.covers else []
    for flag in (*segment.flags, *covers):
        _add(unit, "note", flag).set("from", AUTHOR)
    if segment.note:
        _add(unit, "note", segment.note)
    unit[-1].tail = "\n"
    return unit


def _add(unit: Element, name: str, said: str, tagged: Segment | None = None) -> Element:
    open_ = [element := etree.SubElement(unit, name)]
    element.tail, said = "\n  ", NOT_IN_XML.sub("", said)
    originals = {each.tag: each.original for each in tagged.markup or ()} if tagged else {}
    for number, part in enumerate(tags.TAG.split(said) if tagged else [said]):
        if number % 2 == 0:
            append_text(open_[-1], part)
        elif part.startswith("</"):
            open_.pop()
        elif part.startswith("<g"):
            open_.append(etree.SubElement(open_[-1], "g", id=part[2:-1]))
        else:
            shown = NOT_IN_XML.sub("", originals.get(part, ""))
            etree.SubElement(open_[-1], "x", {"id": part[2:-2], "equiv-text": shown})
    return element
