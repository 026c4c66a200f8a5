"""XLIFF 1.2 and 2. Targets are filled in, and all else stays."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

from lxml.etree import iselement

from docmt.pipelines.formats import xml_files
from docmt.pipelines.formats.inline.paragraph import Paragraph, Part
from docmt.pipelines.formats.inline.pieces import Kind, Piece, lines
from docmt.pipelines.formats.structured import Structure
from docmt.pipelines.formats.xml_files import XML, Element, append_text, beside, name_of
from docmt.schemas.languages import Pair, base, direction, is_language

AUTHOR = "docmt"
_OPEN_STATES = ("new", "needs-translation", "initial")
_APPROVED_STATES = ("translated", "reviewed", "signed-off", "final")
_ENDS = {"bx": Kind.OPEN, "bpt": Kind.OPEN, "sc": Kind.OPEN, "sm": Kind.OPEN}
_ENDS |= {"ex": Kind.CLOSE, "ept": Kind.CLOSE, "ec": Kind.CLOSE, "em": Kind.CLOSE}
_ESCAPE = r"\\[nrt]"
_ICU = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")
_ICU_SYNTAX = rf"(?:{_ICU.pattern}(?:\s*offset:\d+)?|\}})\s*=?[\w-]+\s*\{{|\}}"


@dataclass
class _Slot:
    unit: Element
    source: Element
    """`source`; or in XLIFF 1.2, one of the `mrk` segments of `seg-source`."""
    paragraph: Paragraph


def _child(element: Element, name: str) -> Element | None:
    return element.find(beside(element, name))


def _pieces(element: Element) -> Iterator[Piece]:
    """Each branch of an ICU message is translated apart."""
    is_icu = _ICU.search("".join(element.itertext()))
    patterns = (rf"{_ESCAPE}|\{{\w+\}}|#", _ICU_SYNTAX) if is_icu else (_ESCAPE,)
    yield from lines(element.text or "", *patterns)
    for child in element:
        name = name_of(child)
        id_ = child.get("rid") or child.get("startRef") or child.get("id") or child.get("mid") or ""
        is_locked = child.get("translate") == "no" or child.get("mtype") == "protected"
        if name in ("g", "pc", "mrk") and not is_locked:
            yield Piece(Kind.OPEN, f"{name} {id_}", (child, "open"))
            yield from _pieces(child)
            yield Piece(Kind.CLOSE, f"{name} {id_}", (child, "close"))
        elif name in _ENDS:
            yield Piece(_ENDS[name], f"code {id_}", (child, "whole"))
        else:
            kind = Kind.ATOM if name and name != "it" else Kind.MARK
            yield Piece(kind, f"{{{id_}}}", (child, "whole"))
        yield from lines(child.tail or "", *patterns)


def _fill(target: Element, pieces: list[Piece]) -> None:
    target.text, target[:] = None, []
    open_ = [target]
    for piece in pieces:
        if not (isinstance(piece.raw, tuple) and iselement(piece.raw[0])):
            append_text(open_[-1], piece.raw if isinstance(piece.raw, str) else piece.text)
        elif piece.raw[1] == "close":
            open_.pop()
        else:
            original, extent = piece.raw
            is_whole = extent == "whole"
            copy = (
                deepcopy(original)
                if is_whole
                else target.makeelement(original.tag, original.attrib)
            )
            copy.tail = None
            open_[-1].append(copy)
            open_ += [] if is_whole else [copy]


def _is_locked(unit: Element, source: Element) -> bool:
    for facts in unit.iterfind("{*}seg-defs/{*}seg"):  # Trados's
        is_signed = facts.get("locked") == "true" or facts.get("conf", "").startswith("Approved")
        if is_signed and facts.get("id") == source.get("mid"):
            return True
    asked = (each.get("translate") for each in (unit, *unit.iterancestors()))
    return next(filter(None, asked), "yes") == "no"


def _note(unit: Element) -> str | None:
    notes = unit.iter(beside(unit, "note"))
    said = (n.text or "" for n in notes if AUTHOR not in (n.get("from"), n.get("category")))
    return " ".join(" ".join(said).split()) or None


def _approved(
    source: Element, target: Element | None, unit: Element, state: str | None, is_settled: bool
) -> list[Piece] | None:
    """A target is kept unless it is empty, is marked as still to do, or is a mere copy."""
    if target is None or not ("".join(target.itertext()).strip() or len(target)):
        return None
    is_approved = unit.get("approved") == "yes" or state in _APPROVED_STATES or is_settled
    is_a_copy = "".join(source.itertext()) == "".join(target.itertext())
    return [*_pieces(target)] if is_approved or not (state in _OPEN_STATES or is_a_copy) else None


def _segments(container: Element | None) -> dict[str | None, Element]:
    marks = () if container is None else container.iter(beside(container, "mrk"))
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _sources(unit: Element) -> Iterator[tuple[Element, Element | None, str | None]]:
    """Each with its target, and that one's state."""
    if name_of(unit) == "unit":
        for segment in unit.iterchildren(beside(unit, "segment")):
            if (source := _child(segment, "source")) is not None:
                yield source, _child(segment, "target"), segment.get("state")
        return
    source, target = _child(unit, "source"), _child(unit, "target")
    state = None if target is None else target.get("state")
    marks, own = _segments(_child(unit, "seg-source")), _segments(target)
    if marks and (own or target is None or not "".join(target.itertext()).strip()):
        yield from ((mark, own.get(mid), state) for mid, mark in marks.items())
    elif source is not None:
        yield source, target, state


def _after(element: Element, name: str) -> Element:
    new = element.makeelement(beside(element, name))
    before, parent = element.getprevious(), element.getparent()
    indent = parent.text if before is None and parent is not None else getattr(before, "tail", None)
    new.tail, element.tail = element.tail, None
    element.addnext(new)
    element.tail = indent
    return new


def _target(slot: _Slot) -> tuple[Element, Element]:
    """The element to fill, and the one that has the state."""
    source, unit, parent = slot.source, slot.unit, slot.source.getparent()
    assert parent is not None
    if name_of(unit) == "unit":
        found = _child(parent, "target")
        return _after(source, "target") if found is None else found, parent
    cut, target = _child(unit, "seg-source"), _child(unit, "target")
    if target is None:
        target = _after(source if cut is None else cut, "target")
    if cut is None or name_of(source) != "mrk":
        return target, target
    if not _segments(target):
        target.text, target[:] = cut.text, [deepcopy(child) for child in cut]
    if source.get("mid") not in _segments(target):
        target.append(target.makeelement(source.tag, source.attrib))
    return _segments(target)[source.get("mid")], target


def _add_note(unit: Element, note: str) -> None:
    if name_of(unit) == "trans-unit":
        last = [child for child in unit if name_of(child) in ("source", "seg-source", "target")][-1]
        new = _after(last, "note")
        new.set("from", AUTHOR)
    else:
        if (notes := _child(unit, "notes")) is None:
            first = next(child for child in unit if child.tag == beside(unit, name_of(child)))
            first.addprevious(notes := unit.makeelement(beside(unit, "notes")))
        notes.append(new := unit.makeelement(beside(unit, "note"), category=AUTHOR))
    new.text = note


def _write(slot: _Slot, pair: Pair) -> None:
    paragraph = slot.paragraph
    if not paragraph.lines or (paragraph.approved and not paragraph.is_changed):
        return
    if not paragraph.has_failed:
        target, stated = _target(slot)
        _fill(target, paragraph.result())
        is_old = name_of(slot.unit) == "trans-unit"
        stated.set("state", "needs-review-translation" if is_old else "translated")
        if target.get(f"{XML}lang"):
            target.set(f"{XML}lang", _language(target.get(f"{XML}lang"), pair))
        if space := slot.source.get(f"{XML}space"):
            target.set(f"{XML}space", space)
    for flag in paragraph.flags:
        _add_note(slot.unit, flag)


def _language(declared: str | None, pair: Pair) -> str:
    """The file's own name for it, which may have a region."""
    return declared if declared and base(declared.lower()) == base(pair.target) else pair.target


def parse(data: bytes, target: str | None = None) -> Structure:
    root = xml_files.parse(data)
    if name_of(root) != "xliff":
        raise ValueError("this XML is not XLIFF")
    slots, files = [], list(root.iterchildren(beside(root, "file")))
    for number, file in enumerate(files):
        named = (
            file.get("source-language") or root.get("srcLang"),
            file.get("target-language") or root.get("trgLang"),
        )
        languages = (name if name and is_language(name) else None for name in named)
        part = Part(
            number, file.get("original") or file.get("id") if files[1:] else None, *languages
        )
        for unit in file.iter(beside(root, "trans-unit"), beside(root, "unit")):
            for source, given, state in _sources(unit):
                is_locked = _is_locked(unit, source)
                is_settled = is_locked or file.get("product-name") == AUTHOR
                approved = _approved(source, given, unit, state, is_settled)
                if is_locked and not approved:
                    continue
                paragraph = Paragraph([*_pieces(source)], None, _note(unit), approved, part)
                slots.append(_Slot(unit, source, paragraph))

    def write(pair: Pair) -> bytes:
        pairs = {slot.paragraph.part.number: slot.paragraph.pair or pair for slot in slots}
        for slot in slots:
            _write(slot, pairs[slot.paragraph.part.number])
        if root.get("srcLang"):
            root.set("trgLang", _language(root.get("trgLang"), pair))
        for number, file in enumerate(files):
            own = pairs.get(number, pair)
            if not root.get("srcLang"):
                file.set("target-language", _language(file.get("target-language"), own))
            elif direction(own.target) == "rtl":
                file.set("trgDir", "rtl")
        return xml_files.serialise(root)

    return Structure([slot.paragraph for slot in slots], write)
