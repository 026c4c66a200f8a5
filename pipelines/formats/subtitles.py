"""SubRip and WebVTT. A sentence that runs over several cues is translated as one."""

import html
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from docmt.actors.language.pairing import ends_a_sentence
from docmt.pipelines.formats.inline.flow import Flow
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text
from docmt.pipelines.formats.structured import Structure

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?[.,]\d{1,3}"
_TIMING = rf"[ \t]*({_TIME})[ \t]*--?>[ \t]*({_TIME})[^\r\n]*"
_ANOTHER = rf"(?:\ufeff?[ \t]*\d+[ \t]*\r?\n)?[ \t]*{_TIME}[ \t]*--?>"
_CUE = re.compile(
    rf"(?m)^\ufeff?{_TIMING}(?:\r?\n[ \t]+(?=\r?\n\S))?((?:\r?\n(?!{_ANOTHER})[ \t]*+[^\r\n]+)*)"
)
# SubRip has nothing but cues, so players also show what follows a blank line.
_LOOSE_CUE = re.compile(rf"(?m)^\ufeff?{_TIMING}((?:\r?\n(?!{_ANOTHER})[^\r\n]*)*)")
_NOTE = re.compile(r"(?m)^NOTE\s+((?:[^\r\n]+\r?\n)+)")
_LANGUAGE = re.compile(r"(?m)^Language: *([\w-]+)")
_TOKEN = re.compile(
    r"(</?[A-Za-z\d][^<>\r\n]{0,200}>|\{\\[^{}\r\n]{0,200}\}|&#?\w{1,10};|(?<!\s)[^\S\n]*+\n\s*|[&<>])"
)
_SPEAKER = re.compile(r"(?:<[^<>]*>|\{[^{}]*\})*(?:[-–—♪\[(]|>>|&gt;&gt;|[A-Z ]{2,20}:)")
_DASH = re.compile(r"[-–—]\s*")
_ENDED = re.compile(r"[\])♪]\Z")
_VOICE = re.compile(r"<v[ .][^>]*>")
_SAID = (Kind.TEXT, Kind.WALL)
_BLANK_LINE = re.compile(r"(?m)^\s*\n|\r?\n\s*\Z")
_INNER_TIME = re.compile(rf"<{_TIME}>")
_LONGEST_PAUSE = 3  # seconds
_MOST_CUES = 8  # of captions that have no punctuation


class _Cue(NamedTuple):
    start: int
    end: int
    begins: float
    ends: float
    said: str


class _Turn(str):
    """What stands between the texts of two cues."""


def _seconds(time: str) -> float:
    parts = map(float, reversed(time.replace(",", ".").split(":")))
    return float(sum(part * 60**place for place, part in enumerate(parts)))


def _cues(source: str, is_vtt: bool) -> Iterator[_Cue]:
    for cue in (_CUE if is_vtt else _LOOSE_CUE).finditer(source):
        if raw := cue[3].strip():
            start = cue.start(3) + cue[3].index(raw)
            said = re.sub(r"<[^<>]*>|\{\\[^{}]*\}", "", raw).strip()
            yield _Cue(start, start + len(raw), _seconds(cue[1]), _seconds(cue[2]), said)


def _runs_on(cue: _Cue, following: _Cue, source: str) -> bool:
    raw, next_raw = source[cue.start : cue.end], source[following.start : following.end]
    goes_on = following.said.lstrip(".… ")[:1].islower()
    is_open = not (ends_a_sentence(cue.said) or _ENDED.search(cue.said))
    return (
        (is_open or (cue.said.endswith(("...", "…")) and goes_on))
        and bool(cue.said and following.said)
        and following.begins - cue.ends < _LONGEST_PAUSE
        and not _SPEAKER.match(next_raw)
        and not _INNER_TIME.search(raw + next_raw)
        and _VOICE.findall(raw)[-1:] == _VOICE.findall(next_raw)[:1]
    )


def _pieces(raw: str, is_vtt: bool) -> list[Piece]:
    """A tag that its cue does not close is a mark."""
    own: list[Piece] = []
    open_: list[int] = []
    parts = _TOKEN.split(raw)
    for number, part in enumerate(parts):
        name = re.split(r"[ .>]", part.lstrip("</"))[0].lower()
        if number % 2 == 0:
            opens_a_line = (
                next((p.kind for p in reversed(own) if p.kind in _SAID), Kind.WALL) is Kind.WALL
            )
            if opens_a_line and (dash := _DASH.match(part)):
                own.append(Piece(Kind.WALL, raw=dash[0]))
                part = part[dash.end() :]
            own += [text(part)] * bool(part)
        elif "\n" in part:
            line = "".join(parts[number + 1 : number + 6])
            is_new = _SPEAKER.match(line) or _VOICE.match(line) or _ENDED.search(parts[number - 1])
            own.append(Piece(Kind.WALL if is_new else Kind.GAP, " ", part))
        elif part[0] == "&" or len(part) == 1:
            own.append(text(html.unescape(part) if is_vtt else part, part))
        elif part.startswith("</") and open_ and own[open_[-1]].text == name:
            own[open_[-1]] = own[open_[-1]]._replace(kind=Kind.OPEN)
            own.append(Piece(Kind.CLOSE, own[open_.pop()].text, part))
        else:
            open_ += [len(own)] * name.isalpha() * (part[1] != "/")
            own.append(Piece(Kind.MARK, name, part))
    return own


def _join(own: list[Piece], between: str, following: list[Piece]) -> None:
    """Markup that both cues have, such as italics or a position, is taken to run on."""
    while own[-1].kind is Kind.CLOSE and following[0].kind is Kind.OPEN:
        opener = next(p for p in reversed(own) if p.kind is Kind.OPEN and p.text == own[-1].text)
        if opener.raw != following[0].raw or own[-1].raw != f"</{opener.text}>":
            break
        own.pop()
        following.pop(0)
    while following[0].kind is Kind.MARK:
        between += following.pop(0).raw
    own += [Piece(Kind.GAP, " ", _Turn(between)), *following]


def _written(is_vtt: bool, own: list[Piece]) -> str:
    """Every cue is balanced, and has text: one that is left without repeats the one before."""
    cues, open_, worded = [""], list[Piece](), [False]
    turns: list[str] = []
    for piece in own:
        if isinstance(piece.raw, _Turn):
            cues[-1] += "".join(f"</{each.text}>" for each in reversed(open_))
            cues.append("".join(each.raw for each in open_))
            turns.append(piece.raw)
            worded.append(False)
            continue
        if piece.kind is Kind.OPEN:
            open_.append(piece)
        elif piece.kind is Kind.CLOSE and open_:
            open_.pop()
        worded[-1] |= piece.kind is Kind.TEXT and bool(piece.text.strip())
        cues[-1] += _escaped(piece.text, is_vtt) if piece.raw is None else piece.raw
    for number in range(len(cues)):
        lines = _BLANK_LINE.sub("", cues[number]).replace("-->", "→")
        cues[number] = lines if worded[number] else cues[number - 1] if number else lines + "…"
    return "".join(cue + turn for cue, turn in zip(cues, [*turns, ""], strict=True))


def _escaped(said: str, is_vtt: bool) -> str:
    """SubRip has no escapes, so a space keeps a bracket from opening a tag."""
    return (
        html.escape(said, quote=False)
        if is_vtt
        else re.sub(r"<(?=[\w/])|\{(?=\\)", r"\g<0> ", said)
    )


def parse(data: bytes, target: str | None = None) -> Structure:
    flow = Flow(source := data.decode())
    is_vtt = source.lstrip("\ufeff").startswith("WEBVTT")
    cues = list(_cues(source, is_vtt))
    if not (cues or is_vtt or _CUE.search(source)) and source.strip("\ufeff \r\n"):
        raise ValueError("it has no subtitles: no line such as 00:00:01,000 --> 00:00:02,000")
    own, count, read_to = list[Piece](), 0, 0
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        between = source[read_to : cue.start]
        if is_vtt and (note := _NOTE.search(between)):
            flow.note = " ".join(note[1].split())
        pieces = _pieces(source[cue.start : cue.end], is_vtt)
        if own:
            _join(own, between, pieces)
        else:
            own, start = pieces, cue.start
        count, read_to = count + 1, cue.end
        if not (following and count < _MOST_CUES and _runs_on(cue, following, source)):
            flow.add(start, cue.end, *own)
            flow.end_paragraph(partial(_written, is_vtt))
            own, count = [], 0
    language = _LANGUAGE.search(source, 0, cues[0].start) if is_vtt and cues else None
    if language:
        flow.state(*language.span(1), lambda pair: pair.target)
    return Structure(flow.paragraphs, flow.write, language=language[1] if language else None)
