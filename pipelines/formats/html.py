"""HTML and XHTML. Only what is translated is written anew."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from docmt.pipelines.formats.inline.flow import FOR_TRANSLATORS, Flow, Render
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text
from docmt.pipelines.formats.structured import Structure, as_declared
from docmt.schemas.languages import Pair, base, direction


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_CODE = _names("code kbd samp tt var math")
_UNTOUCHED = _CODE | _names("script style pre xmp listing")
_INLINE = _CODE | _names(
    "a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr q ruby s small span "
    "strike strong sub sup time tspan u"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_ENDS = {  # a start tag, and the open elements that it ends
    "li": _names("li"),
    **dict.fromkeys(["dt", "dd"], _names("dt dd")),
    **dict.fromkeys(["td", "th"], _names("td th")),
    "tr": _names("td th tr"),
    "option": _names("option"),
    "body": _names("head"),
}
_BLOCKS = _HEADINGS | _names(
    "address article aside blockquote div dl figure footer form header hr main nav ol p pre "
    "section table ul li dt dd td th tr"
)
_SHOWN = _names("alt title placeholder label summary abbr aria-label aria-description")
_SHOWN_META = re.compile(r"(?i)(og:|twitter:)?(description|title|keywords|image:alt)")
DEEPEST = 2000

_ATTRIBUTE = re.compile(r"""([^\s"'>/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++)))?""")
_SPELLED = re.compile(r"""(&#?\w{1,32};|&#\d{1,7}|[&<>"']|(?! [^ \t\r\n\f])[ \t\r\n\f]+)""")
_LEGACY_ENTITY = re.compile(r"&(?:nbsp|copy|reg|amp|lt|gt|quot)(?![\w;])")
_CHARSET = re.compile(
    r"""(?i)(?:<meta[^<>]{0,200}?charset|<\?xml[^<>]{0,80}?encoding)\s*=\s*["']?([\w.:-]+)"""
)

decode = as_declared(re.compile(_CHARSET.pattern.encode()))


class _Element(NamedTuple):
    name: str
    is_translated: bool
    is_a_word: bool
    """If it is not translated: it stands in a sentence."""


def pieces(source: str) -> Iterator[Piece]:
    for number, part in enumerate(_SPELLED.split(_LEGACY_ENTITY.sub(r"\g<0>;", source))):
        if number % 2 == 0:
            yield from [text(part)] * bool(part)
        elif (said := html.unescape(part)) == part and part.startswith("&"):
            yield from [text("&", "&"), text(part[1:])] if part[1:] else [text("&", "&")]
        else:
            yield text(said if said.strip(" \t\r\n\f") else " ", part)


class Page(HTMLParser):
    """Feeds a flow. `scan` may be called for several stretches, whose elements run on."""

    def __init__(self, flow: Flow) -> None:
        super().__init__(convert_charrefs=True)
        self._flow = flow
        self._open = [_Element("", True, False)]
        self._counts: Counter[str] = Counter()
        self._tokens: list[tuple[int, str, str]] = []
        self._lines: list[int] = []
        self.render: Render = self.written
        """For the paragraph under way."""
        self.title: str | None = None
        self.language: str | None = None

    @property
    def is_translating(self) -> bool:
        return self._open[-1].is_translated

    def _note(self, kind: str, name: str = "") -> None:
        line, column = self.getpos()
        self._tokens.append((self._lines[line - 1] + column, kind, name))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("start", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._note("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        if not self._tokens or self._tokens[-1][1] != "text":
            self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("comment", data)

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def scan(self, start: int, source: str) -> None:
        """`source` is the flow's text from `start`, in which spaces may hide what is not HTML."""
        self.reset()
        self._tokens = []
        self._lines = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))
        try:
            self.feed(source)  # `close` takes quadratic time over a tag that never ends
        except AssertionError as error:
            raise ValueError(f"it is not valid HTML: {error}") from None
        if self.rawdata:
            self._note("comment" if self.rawdata.startswith("<") else "text")
        ends = [*(at for at, _, _ in self._tokens[1:]), len(source)]
        for (at, kind, name), end in zip(self._tokens, ends, strict=False):
            a, b = start + at, start + end
            if kind == "text":
                self._text(a, b, source[at:end])
            elif kind == "comment":
                self._comment(a, b, name)
            elif kind == "end":
                self._end(a, b, name)
            else:
                self._start(a, b, name, source[at:end], kind == "empty" or name in _VOID)

    def _text(self, start: int, end: int, source: str) -> None:
        if not self.is_translating:
            self.pass_over(start, end, source)
        elif source == self._flow.text[start:end]:
            self._flow.add(start, end, *pieces(source))
        else:
            for part in re.finditer(r"\s+|\S+", source):
                a, b = start + part.start(), start + part.end()
                own = [text(" ", self._flow.text[a:b])] if part[0].isspace() else pieces(part[0])
                self._flow.add(a, b, *own)

    def pass_over(self, start: int, end: int, source: str = "") -> None:
        """Something inside an element that is not translated."""
        if self._open[-1].is_a_word:
            self._flow.keep(start, end, Kind.ATOM, html.unescape(source))

    def _comment(self, start: int, end: int, comment: str) -> None:
        if found := FOR_TRANSLATORS.fullmatch(comment):
            self._flow.note = " ".join(found[1].split())
        if self.is_translating:
            self._flow.keep(start, end, Kind.MARK)
        else:
            self.pass_over(start, end)

    def end_paragraph(self) -> None:
        is_heading = any(self._counts[name] for name in _HEADINGS)
        paragraph = self._flow.end_paragraph(self.render, is_heading)
        if paragraph and self._open[-1].name == "title" and not self._counts["svg"]:
            self.title = paragraph.plain

    def _start(self, start: int, end: int, name: str, tag: str, is_empty: bool) -> None:
        in_a_sentence = name in _INLINE or name in ("br", "img", "wbr") or self._counts["math"]
        if not in_a_sentence:
            self.end_paragraph()
            self._end_implied(name)
        found = {a[1].lower(): a for a in _ATTRIBUTE.finditer(tag, 1 + len(name))}
        values = {key: a[a.lastindex or 1] if a.lastindex != 1 else "" for key, a in found.items()}
        outer, asked = self._open[-1], values.get("translate", "").lower()
        is_refused = asked == "no" or "notranslate" in values.get("class", "").split()
        own = (values.get("lang") or values.get("xml:lang") or "").lower()
        if name in _INLINE and own and self.language:  # a phrase in another language stays in it
            is_refused = is_refused or base(own) != base(self.language.lower())
        is_translated = asked == "yes" or (outer.is_translated and not is_refused)
        if is_translated:
            self._attributes(start, name, found, values)
        is_translated = asked == "yes" or (is_translated and name not in _UNTOUCHED)
        is_a_word = bool(in_a_sentence) and (outer.is_translated or outer.is_a_word)
        if is_a_word and not (is_translated and outer.is_translated):
            self._flow.keep(start, end, Kind.ATOM)
        elif is_a_word:
            kind = Kind.BREAK if name == "br" else Kind.MARK if is_empty else Kind.OPEN
            self._flow.keep(start, end, kind, name)
        if not is_empty:
            if len(self._open) > DEEPEST:
                raise ValueError(f"its elements are nested over {DEEPEST:,} deep")
            self._open.append(_Element(name, is_translated, is_a_word))
            self._counts[name] += 1

    def _end_implied(self, name: str) -> None:
        ended = _ENDS.get(name, frozenset()) | ({"p"} if name in _BLOCKS else set())
        while any(self._counts[each] for each in ended):
            block = next(e.name for e in reversed(self._open) if e.name not in _INLINE)
            if block not in ended:
                return
            self._close(block)

    def _close(self, name: str) -> _Element:
        while True:
            self._counts[(element := self._open.pop()).name] -= 1
            if element.name == name:
                return element

    def _end(self, start: int, end: int, name: str) -> None:
        in_a_sentence = name in _INLINE or self._counts["math"]
        if not in_a_sentence:
            self.end_paragraph()
        element = self._close(name) if self._counts[name] else self._open[-1]
        if in_a_sentence and element.is_translated and self.is_translating:
            self._flow.keep(start, end, Kind.CLOSE, name)
        elif in_a_sentence and element.is_a_word:
            self._flow.keep(start, end, Kind.ATOM)

    def _attributes(
        self, start: int, name: str, found: dict[str, re.Match[str]], values: dict[str, str]
    ) -> None:
        flow = self._flow
        is_button = name == "input" and values.get("type", "").lower() in (
            "button",
            "submit",
            "reset",
        )
        is_shown = name == "meta" and _SHOWN_META.fullmatch(
            values.get("name") or values.get("property", "")
        )
        for key, match in found.items():
            if match.lastindex == 1 or match.lastindex is None:
                continue
            a, b = (start + edge for edge in match.span(match.lastindex))
            if key in _SHOWN or (is_button and key == "value") or (is_shown and key == "content"):
                quote = "\"'"[match.lastindex - 2 : match.lastindex - 1]
                with flow.aside(partial(self._value, quote=quote)):
                    flow.add(a, b, *pieces(values[key]))
            elif key in ("lang", "xml:lang") and values[key]:
                self.language = self.language or (None if name in _INLINE else values[key])
                flow.state(a, b, lambda pair: pair.target)
            elif key == "dir":
                flow.state(a, b, partial(_turned, values[key]))
        if name == "html":
            flow.state(start + 5, start + 5, partial(_missing, set(found)))

    def written(self, own: list[Piece], quote: str = "") -> str:
        """A character that the source wrote bare stays so only where it still means nothing."""
        parts: list[str] = []
        for piece in reversed(own):
            spelled = None if piece.raw is None else self._flow.raw(piece)
            if spelled in ("&", "<") and piece.kind is Kind.TEXT:
                start = spelled + "".join(reversed(parts[-3:]))[:40]
                word = start[0] + start[1:].partition("&")[0]
                if html.unescape(word) != word or re.match("<[A-Za-z/!?]", start):
                    spelled = None
            if spelled is None:
                spelled = html.escape(piece.text, quote=False)
                spelled = spelled.replace(quote, html.escape(quote)) if quote else spelled
            parts.append(spelled)
        return "".join(reversed(parts))

    def _value(self, own: list[Piece], quote: str) -> str:
        value = self.written(own, quote or '"')
        is_bare = quote or re.fullmatch(r"""[^\s"'=<>`]+""", value)
        return value if is_bare else '"{}"'.format(value.replace('"', "&quot;"))


def _turned(old: str, pair: Pair) -> str:
    return direction(pair.target) if old.lower() == direction(pair.source) else old


def _missing(given: set[str], pair: Pair) -> str:
    language = "" if given & {"lang", "xml:lang"} else f' lang="{pair.target}"'
    return language + ' dir="rtl"' * (direction(pair.target) == "rtl" and "dir" not in given)


def parse(data: bytes, target: str | None = None, is_xml: bool = False) -> Structure:
    flow = Flow(source := data.decode())
    page, start = Page(flow), int(source.startswith("\ufeff"))
    page.scan(start, source[start:])
    page.end_paragraph()
    declarations = list(_CHARSET.finditer(source, 0, 8192))
    for found in declarations:
        if found[1].lower() not in ("utf-8", "utf8"):
            flow.state(*found.span(1), lambda _: "utf-8")

    def write(pair: Pair) -> bytes:
        written = flow.write(pair)
        if declarations or is_xml or not source.isascii():
            return written
        # A browser would take such a page for Windows-1252.
        return written.decode().encode("ascii", "xmlcharrefreplace")

    return Structure(flow.paragraphs, write, page.title, page.language)
