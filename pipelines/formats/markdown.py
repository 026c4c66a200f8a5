"""Markdown, with GitHub's tables and footnotes, front matter, mathematics and HTML."""

import html
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyromark
from pyromark import Options

from docmt.actors.language import protection
from docmt.pipelines.formats import front_matter, site_syntax
from docmt.pipelines.formats.html import Page
from docmt.pipelines.formats.inline.flow import Flow
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text
from docmt.pipelines.formats.structured import Structure

_INLINE = Options.ENABLE_STRIKETHROUGH | Options.ENABLE_MATH | Options.ENABLE_TABLES
_OPTIONS = (
    _INLINE
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_GFM
    | Options.ENABLE_DEFINITION_LIST
)
_AS_HTML = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_SPECIAL = r"\\`*_\[\]<>&~|$#{"
_SPELLED = re.compile(rf"([{_SPECIAL}]|[ \t]{{2,}}|\t)")
_TO_ESCAPE = re.compile(rf"[{_SPECIAL}]")
_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+=:.)])")
_AFTER_A_BREAK = re.compile(r"[ \t>]*")
_TITLE = re.compile(r"""\s(?:"([^"]+)"|'([^']+)')\s*\)\Z""")
_ATTRIBUTES = re.compile(r"\{(?::| *[.#])[^{}\n]{1,300}\}")
_HIDDEN = re.compile("|".join(f"{each}+" for each in site_syntax.HIDDEN))
_HIDDEN_KINDS = dict(zip(site_syntax.HIDDEN, (Kind.ATOM, Kind.WALL, Kind.MARK), strict=True))
_OPAQUE = "![](u)"  # it has no text, and may stand anywhere
DEEPEST = 100


class _Event(NamedTuple):
    kind: str
    name: str
    value: Any
    start: int
    end: int


class _Label(NamedTuple):
    """The end of a link whose text is its label, which must be named once the text changes."""

    label: str
    end: str


def _tagged(found: Any) -> tuple[str, Any]:
    """The parser gives a name alone, or a mapping from one name to its facts."""
    return next(iter(found.items())) if isinstance(found, dict) else (found, None)


def _events(source: str, offset: int) -> Iterator[_Event]:
    """Text that the parser has cut at a mere possibility of markup is joined again."""
    leads = np.frombuffer(source.encode(), np.uint8) & 0xC0 != 0x80
    places = (offset + np.concatenate([[0], np.cumsum(leads)])).tolist()
    run: list[_Event] = []
    for event, span in pyromark.events_with_range(source, options=_OPTIONS):
        kind, value = _tagged(event)
        name, start, end = "", places[span["start"]], places[span["end"]]
        if kind in ("Start", "End"):
            name, value = _tagged(value)
        is_plain = kind == "Text" and value == source[start - offset : end - offset]
        if run and not (is_plain and start == run[-1].end):
            yield run[0]._replace(value="".join(each.value for each in run), end=run[-1].end)
            run = []
        if is_plain:
            run.append(_Event(kind, name, value, start, end))
        else:
            yield _Event(kind, name, value, start, end)


class _Reader:
    def __init__(self, flow: Flow, start: int) -> None:
        self._flow, self._page = flow, Page(flow)
        self._events = list(_events(site_syntax.hidden(flow.text[start:]), start))
        self._at = self._cursor = 0
        self._block = ""
        self._opened: list[tuple[_Event, int]] = []

    def read(self) -> None:
        while self._at < len(self._events):
            event = self._next()
            if event.kind in ("Start", "End", "Rule") and not _is_inline(event):
                self._between_blocks(event)
            else:
                self._inline(event)

    def _next(self) -> _Event:
        self._at += 1
        return self._events[self._at - 1]

    def _inside(self, event: _Event) -> list[_Event]:
        """Passes over them, and over the end. They hold none of the same kind."""
        inside = []
        while (own := self._next())[:2] != ("End", event.name):
            inside.append(own)
        return inside

    def _between_blocks(self, event: _Event) -> None:
        self._flow.end_paragraph(self._page.render, self._block == "Heading")
        self._block = event.name if event.kind == "Start" else ""
        is_after_a_sign = self._block == "Heading" and self._flow.text.startswith("#", event.start)
        opens_a_block = not (is_after_a_sign or self._block == "TableCell")
        self._page.render = partial(_written, self._flow, opens_a_block)
        self._cursor = event.start if event.kind == "Start" else event.end
        if self._block == "CodeBlock":
            self._inside(event)
        elif self._block == "HtmlBlock":
            self._page.render, parts = self._page.written, []
            for line in self._inside(event):
                parts += [" " * (line.start - self._cursor), self._flow.text[line.start : line.end]]
                self._cursor = line.end
            self._page.scan(event.start, "".join(parts))
            self._page.end_paragraph()

    def _inline(self, event: _Event) -> None:
        flow, source = self._flow, self._flow.text
        start, end = event.start, event.end
        if event.kind == "InlineHtml":
            self._page.scan(start, source[start:end])
        elif event.kind == "End":
            end = self._close(event, self._opened.pop())
        elif event.kind == "Start":
            end = self._open(event)
        elif not self._page.is_translating:
            self._page.pass_over(start, end, source[start:end])
        elif event.kind == "Text":
            self._text(event)
        elif event.kind in ("SoftBreak", "HardBreak"):
            following = self._events[self._at]
            last = following.end if following.kind == "End" else following.start
            prefix = _AFTER_A_BREAK.match(source, end, max(end, last))
            start, end = min(start, self._cursor), prefix.end() if prefix else end
            kind = Kind.TEXT if event.kind == "SoftBreak" else Kind.BREAK
            flow.add(start, end, Piece(kind, " ", source[start:end]))
        elif event.kind == "FootnoteReference":
            flow.keep(start, end, Kind.MARK)
        elif event.kind != "TaskListMarker":
            flow.keep(start, end, Kind.ATOM, source[start:end])
        self._cursor = end

    def _text(self, event: _Event) -> None:
        flow, start, said = self._flow, event.start, event.value
        raw = flow.text[start : event.end]
        if len(raw) != len(said):
            flow.add(start, event.end, text(said, raw))
            return
        own, at = [], max(0, self._cursor - start)  # a link may have taken its attributes
        first = start + at
        if start > self._cursor and flow.text[start - 1] == "\\":
            own, at, first = [text(raw[0], f"\\{raw[0]}")], 1, start - 1
        kept = [(*found.span(), _HIDDEN_KINDS[found[0][0]]) for found in _HIDDEN.finditer(said)]
        kept += ((*found.span(), Kind.ATOM) for found in protection.find(said))
        for a, b, kind in sorted(kept, key=lambda each: each[0]):
            if b > at:
                a = max(a, at)
                own += [*_pieces(raw[at:a]), Piece(kind, raw[a:b], raw[a:b])]
                at = b
        if own or raw[at:]:
            flow.add(first, event.end, *own, *_pieces(raw[at:]))

    def _open(self, event: _Event, is_aside: bool = False) -> int:
        """Returns how far it has read."""
        flow, start = self._flow, event.start
        is_address = event.name == "Link" and event.value["link_type"] in ("Autolink", "Email")
        if is_address:
            self._inside(event)
            flow.keep(start, event.end, Kind.ATOM, flow.text[start : event.end])
            return event.end
        if event.name == "Image" and not is_aside:
            with flow.aside(partial(_written, flow, False)):
                depth, self._cursor = len(self._opened), self._open(event, is_aside=True)
                while len(self._opened) > depth:
                    self._inline(self._next())
            flow.keep(start, self._cursor, Kind.MARK, "Image")
            return self._cursor
        if len(self._opened) > DEEPEST:
            raise ValueError(f"its markup is nested over {DEEPEST} deep")
        double = event.name in ("Strong", "Image") or flow.text.startswith("~~", start)
        self._opened.append((event, end := start + 1 + double))
        flow.keep(start, end, Kind.OPEN, event.name)
        return end

    def _close(self, event: _Event, opened: tuple[_Event, int]) -> int:
        flow, (opener, inner), start, end = self._flow, opened, self._cursor, event.end
        form = opener.value["link_type"] if event.name in ("Link", "Image") else ""
        if form in ("Shortcut", "Collapsed"):
            end += 2 * (form == "Collapsed" and not flow.text.endswith("[]", 0, end))
            label = _Label(flow.text[inner:start], flow.text[start:end])
            flow.add(start, end, Piece(Kind.CLOSE, event.name, label))
            return end
        if form == "Inline" and (title := _TITLE.search(flow.text, start, end)):
            a, b = title.span(title.lastindex or 1)
            with flow.aside(partial(_title, flow.text[b])):
                flow.add(a, b, text(html.unescape(re.sub(r"\\(\W)", r"\1", flow.text[a:b]))))
        if form and (attributes := _ATTRIBUTES.match(flow.text, end)):
            end = attributes.end()
        flow.keep(start, end, Kind.CLOSE, event.name)
        return end


def _is_inline(event: _Event) -> bool:
    return event.name in _AS_HTML or event.name in ("Link", "Image")


def _pieces(said: str) -> Iterator[Piece]:
    for number, part in enumerate(_SPELLED.split(said)):
        if part:
            yield text(" " if part.isspace() else part, part) if number % 2 else text(part)


def _title(quote: str, own: list[Piece]) -> str:
    return re.sub(rf"[\\{quote}]|&(?=#?\w+;)", r"\\\g<0>", "".join(piece.text for piece in own))


def _written(flow: Flow, opens_a_block: bool, own: list[Piece]) -> str:
    """As the source was spelled, if that reads back rightly; else with more and more escaped."""
    for caution in range(3):
        parts, probes = list[str](), ["" if opens_a_block else "x "]
        for piece in own:
            part, probe = _spelled(flow, piece, caution, parts)
            if caution and not parts and piece.kind is Kind.TEXT:
                part = probe = _OPENS_A_BLOCK.sub(r"\1\\\2", part)
            parts.append(part)
            probes.append(probe)
        said = "".join(piece.text for piece in own if piece.kind is Kind.TEXT)
        if _reads_as("".join(probes), probes[0] + said):
            break
    return "".join(parts)


def _spelled(flow: Flow, piece: Piece, caution: int, before: list[str]) -> tuple[str, str]:
    """How it is written, and what can stand for that without the rest of the file."""
    if piece.kind is Kind.TEXT:
        if piece.raw is None or caution:
            escaped = _TO_ESCAPE.sub(r"\\\g<0>", piece.text)
            escaped = escaped.replace(r"\|", "&#124;")  # even escaped, it can begin a table
            escaped = escaped.replace("!", r"\!") if caution and escaped.endswith("!") else escaped
            return escaped, escaped
        return piece.raw, "\n" if "\n" in piece.raw else piece.raw
    if isinstance(piece.raw, _Label):
        label, end = piece.raw
        is_same = "".join(before[-len(label) - 1 :]).endswith(f"[{label}")
        return end if is_same else f"][{label}]", "](u)"
    raw = flow.raw(piece)
    if piece.text in _AS_HTML and piece.kind in (Kind.OPEN, Kind.CLOSE):
        tag = f"<{'/' * (piece.kind is Kind.CLOSE)}{_AS_HTML[piece.text]}>"
        return (tag, _OPAQUE) if caution == 2 else (raw, raw)
    if piece.text in ("Link", "Image") and piece.kind in (Kind.OPEN, Kind.CLOSE):
        return raw, "[" if piece.kind is Kind.OPEN else "](u)"
    return raw, _OPAQUE + "\n" * ("\n" in raw and piece.text == " ")


def _reads_as(probe: str, said: str) -> bool:
    events = [*map(_tagged, pyromark.events(probe, options=_INLINE))]
    read = "".join(value for kind, value in events if kind == "Text")
    return events[:1] == [("Start", "Paragraph")] and "".join(read.split()) == "".join(said.split())


def parse(data: bytes, target: str | None = None) -> Structure:
    flow = Flow(data.decode())
    facts = front_matter.read(flow)
    _Reader(flow, facts.end).read()
    return Structure(flow.paragraphs, flow.write, facts.title, facts.language)
