"""A Markdown file's YAML or TOML front matter: the values that a page shows, and its language."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from docmt.pipelines.formats.inline.flow import Flow
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text

_SHOWN = "title|subtitle|description|summary|abstract|excerpt|sidebar_label|linkTitle"
_BLOCK = re.compile(
    r"(?s)\ufeff?(---|\+\+\+)[ \t]*\r?\n(?!\s*\n)(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\r?\n|\Z)"
)
_ENTRY = re.compile(rf"(?m)^({_SHOWN}|lang|language)[ \t]*[:=][ \t]*(\S.*(?:\n[ \t]+.*)*)")
_ESCAPES = {'"': re.compile(r"(\\.|\s\s+)"), "'": re.compile(r"(''|\s\s+)")}
_WRAP = re.compile(r"(\s\s+)")


class Facts(NamedTuple):
    end: int
    title: str | None = None
    language: str | None = None


def read(flow: Flow) -> Facts:
    block = _BLOCK.match(flow.text)
    if not block or not re.search(r"(?m)^[\w-]+[ \t]*[:=]", block[2]):
        return Facts(int(flow.text.startswith("\ufeff")))
    values = {}
    for entry in _ENTRY.finditer(flow.text, *block.span(2)):
        if (node := _scalar(entry[2])) is None:
            continue
        values[entry[1]] = node.value
        start, raw = entry.start(2), entry[2][: node.end_mark.index].rstrip()
        quote = node.style if node.style in _ESCAPES else ""
        head = re.match(r".*\n\s*", raw) if node.style in ("|", ">") else None
        opener = head[0] if head else quote
        if entry[1].startswith("lang"):
            flow.state(start + len(opener), start + len(raw) - len(quote), lambda pair: pair.target)
            continue
        inner = _pieces(raw[len(opener) : len(raw) - len(quote)], quote)
        with flow.aside(_written):
            ends = Piece(Kind.WALL, raw=opener), Piece(Kind.WALL, raw=quote)
            flow.add(start, start + len(raw), ends[0], *inner, ends[1])
    return Facts(block.end(), values.get("title"), values.get("lang") or values.get("language"))


def _scalar(value: str) -> yaml.ScalarNode | None:
    """TOML's strings read the same as YAML's."""
    with suppress(yaml.YAMLError, RecursionError):
        node = yaml.compose(value, yaml.SafeLoader)
        if isinstance(node, yaml.ScalarNode) and node.tag.endswith(":str"):
            return node
    return None


def _pieces(raw: str, quote: str) -> Iterator[Piece]:
    for number, part in enumerate(_ESCAPES.get(quote, _WRAP).split(raw)):
        if number % 2 == 0:
            yield from [text(part)] * bool(part)
        elif not part.isspace() and (node := _scalar(quote + part + quote)):
            yield text(node.value, part)
        else:
            yield text(" " if part.isspace() else part, part)


def _written(own: list[Piece]) -> str:
    """In its own style if that reads back rightly, and otherwise in double quotes."""
    said = "".join(piece.text for piece in own)
    same = "".join(piece.text if piece.raw is None else piece.raw for piece in own)
    node = _scalar(same)
    is_right = node is not None and node.value.split() == said.split()
    return same if is_right else json.dumps(said, ensure_ascii=False)
