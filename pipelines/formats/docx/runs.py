"""A Word paragraph's runs as pieces, and pieces as runs again."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from docmt.pipelines.formats.docx.styles import Styles
from docmt.pipelines.formats.inline.paragraph import Paragraph
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text
from docmt.pipelines.formats.xml_files import XML, Element, beside, name_of

_HOLDERS = ("hyperlink", "smartTag", "customXml", "ins", "moveTo", "dir", "bdo", "sdt", "fldSimple")
_DROPPED = ("proofErr", "lastRenderedPageBreak", "softHyphen", "pPr", "rPr")
_KINDS = {
    **dict.fromkeys(["br", "cr"], Kind.BREAK),
    **dict.fromkeys(["tab", "ptab", "oMathPara"], Kind.WALL),
    **dict.fromkeys(["oMath", "sym", "fld", "object", "ruby", "pgNum"], Kind.ATOM),
}
_UNSEEN = ("lang", "noProof", "kern", "webHidden")  # they split runs, but change no look
_WORDED_FIELD = re.compile(r"(?i)\s*(HYPERLINK|TOC|REF|INDEX|STYLEREF|TITLE|SUBJECT|FORMTEXT)\b")


class _Content(NamedTuple):
    """Of a run: an element, or text."""

    content: Element | str
    look: Element | None


class _Look(NamedTuple):
    look: Element | None


class _Holder(NamedTuple):
    outer: Element
    inner: Element


class Runs:
    def __init__(self, element: Element, styles: Styles) -> None:
        self._element, self._styles = element, styles
        self._usual: Element | None = None
        self._open: list[Element] = []
        self._looks: list[Element | None] = []
        self._last: tuple[Element, Element | None] | None = None
        """The text that was written last, and its look."""
        self.paragraph = Paragraph(self._with_looks(_with_fields([*self._pieces(element)])))

    def _pieces(self, parent: Element) -> Iterator[Piece]:
        for child in parent:
            name = name_of(child)
            inner = child.find("{*}sdtContent") if name == "sdt" else child
            if name == "r":
                yield from self._run(child)
            elif name == "fldSimple" and not _WORDED_FIELD.match(
                child.get(beside(child, "instr"), "")
            ):
                yield Piece(Kind.ATOM, "".join(child.itertext()), child)
            elif name in _HOLDERS and inner is not None:
                yield Piece(Kind.OPEN, name, _Holder(child, inner))
                yield from self._pieces(inner)
                yield Piece(Kind.CLOSE, name, _Holder(child, inner))
            elif name not in _DROPPED and (parent is self._element or not name.endswith("Pr")):
                yield Piece(_KINDS.get(name, Kind.MARK), "…" * (name in _KINDS), child)

    def _run(self, run: Element) -> Iterator[Piece]:
        look = run.find("{*}rPr")
        kind = Kind.ATOM if look is not None and self._styles.is_code(run) else Kind.TEXT
        for child in run:
            name = name_of(child)
            if name == "t":
                if child.text:
                    yield Piece(kind, child.text, _Content(child.text, look))
            elif name == "noBreakHyphen":
                yield Piece(kind, "-", _Content(child, look))
            elif name not in _DROPPED:
                own = Kind.WALL if child.get(beside(child, "type")) else _KINDS.get(name, Kind.MARK)
                yield Piece(own, "…" * (own is Kind.ATOM), _Content(child, look))

    def _with_looks(self, pieces: list[Piece]) -> list[Piece]:
        """Text that does not look like most of the paragraph's is put into a pair."""
        looks = [_key(p.raw.look) if p.kind is Kind.TEXT else None for p in pieces]
        sizes: Counter[bytes | None] = Counter()
        for piece, look in zip(pieces, looks, strict=True):
            if look is not None:
                sizes[look] += len(piece.text)
        usual = max(sizes, key=sizes.__getitem__, default=None)
        self._usual = pieces[looks.index(usual)].raw.look if sizes else None
        result, current = [], usual
        for piece, look in zip([*pieces, Piece(Kind.WALL)], [*looks, None], strict=True):
            look = usual if look is None else look
            if look != current:
                result += [Piece(Kind.CLOSE, "look", _Look(None))] * (current != usual)
                result += [Piece(Kind.OPEN, "look", _Look(piece.raw.look))] if look != usual else []
                current = look
            if piece.kind is Kind.TEXT:
                content = piece.raw.content
                piece = text(piece.text, None if isinstance(content, str) else content)
            result.append(piece)
        return result[:-1]

    def write(self) -> None:
        if not self.paragraph.is_changed:
            return
        paragraph, pieces = self._element, self.paragraph.result()
        paragraph[:] = [child for child in paragraph if name_of(child) == "pPr"]
        self._open, self._looks = [paragraph], [self._usual]
        for piece in pieces:
            self._put(piece)

    def _put(self, piece: Piece) -> None:
        raw = piece.raw
        if piece.kind is Kind.TEXT and not isinstance(raw, _Content):
            self._in_a_run(_Content(piece.text if raw is None else raw, self._looks[-1]))
        elif isinstance(raw, _Content):
            self._in_a_run(raw)
        elif isinstance(raw, list):
            for each in raw:
                self._put(each)
        elif isinstance(raw, _Look):
            self._looks = [*self._looks, raw.look] if piece.kind is Kind.OPEN else self._looks[:-1]
        elif isinstance(raw, _Holder) and piece.kind is Kind.OPEN:
            raw.inner[:] = [child for child in raw.inner if name_of(child).endswith("Pr")]
            self._open[-1].append(raw.outer)
            self._open.append(raw.inner)
        elif isinstance(raw, _Holder):
            self._open.pop()
        else:
            self._open[-1].append(raw)

    def _in_a_run(self, own: _Content) -> None:
        parent, content = self._open[-1], own.content
        if isinstance(content, str) and self._last is not None:
            element, look = self._last
            run = element.getparent()
            if (
                look is own.look
                and run is not None
                and run.getnext() is None
                and run.getparent() is parent
            ):
                element.text = (element.text or "") + content
                return
        run = etree.SubElement(parent, beside(self._element, "r"))
        if own.look is not None:
            run.append(deepcopy(own.look))
        if isinstance(content, str):
            element = etree.SubElement(run, beside(self._element, "t"))
            element.text, self._last = content, (element, own.look)
            if "wordprocessingml" in str(element.tag):
                element.set(f"{XML}space", "preserve")
        else:
            run.append(content)


def _key(look: Element | None) -> bytes:
    if look is None:
        return b""
    facts = [(name, it) for name, it in look.items() if name in ("b", "i", "u", "sz", "baseline")]
    seen = [
        (each.tag, sorted((k, v) for k, v in each.items() if not k.endswith("hint")))
        for each in look.iterdescendants()
        if name_of(each) not in _UNSEEN
    ]
    seen = [(tag, own) for tag, own in seen if own or not str(tag).endswith("rFonts")]
    return repr((facts, seen)).encode() if facts or seen else b""


def _with_fields(pieces: list[Piece]) -> list[Piece]:
    """A field is a pair around its result if that has words, such as a link's; else an atom."""
    result: list[Piece] = []
    open_: list[list[int]] = []  # where each begins, and where its result does
    for piece in pieces:
        element = piece.raw.content if isinstance(piece.raw, _Content) else ""
        is_an_edge = not isinstance(element, str) and name_of(element) == "fldChar"
        edge = element.get(beside(element, "fldCharType")) if is_an_edge else None  # type: ignore[union-attr,arg-type]
        result.append(piece._replace(kind=Kind.WALL) if edge else piece)
        if edge == "begin":
            open_.append([len(result) - 1])
        elif edge == "separate" and open_:
            open_[-1].append(len(result))
        elif edge == "end" and open_:
            start, inner, *_ = *open_.pop(), len(result) - 1
            head, body = result[start:inner], result[inner:-1]
            if not _is_closed(head) or not _is_closed(body):
                continue
            if _WORDED_FIELD.match(_instruction(head)):
                result[start:] = [
                    Piece(Kind.OPEN, "field", head),
                    *body,
                    Piece(Kind.CLOSE, "field", [piece]),
                ]
            else:
                said = "".join(each.text for each in body if each.kind is Kind.TEXT)
                result[start:] = [Piece(Kind.ATOM if said else Kind.MARK, said, result[start:])]
    return result


def _is_closed(pieces: list[Piece]) -> bool:
    depth = 0
    for piece in pieces:
        depth += (piece.kind is Kind.OPEN) - (piece.kind is Kind.CLOSE)
        if depth < 0:
            return False
    return not depth


def _instruction(pieces: list[Piece]) -> str:
    contents = (piece.raw.content for piece in pieces if isinstance(piece.raw, _Content))
    return "".join(each.text or "" for each in contents if not isinstance(each, str))
