"""Raw text: cutting it into segments, and putting their translations back in their places."""

import re
from collections.abc import Iterator
from itertools import pairwise

from docmt.actors.language import tags
from docmt.actors.language.passage import Passage, rebuild
from docmt.actors.language.scripts import sentence_gap
from docmt.actors.language.splitting import Range, trim
from docmt.schemas.document import Document, Segment, Span
from docmt.schemas.languages import Pair

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # only a line feed ends a line
_OPENS_A_BLOCK = re.compile(r"[-*+•#>|]+\s|\d{1,3}[.)]\s|[-=*_]{3}")
_ENDS_A_BLOCK = re.compile(r"#+\s|[-=*_]{3}")


def line_ranges(text: str) -> Iterator[Range]:
    """Each line without the white space around it."""
    return (trim(text, *line.span()) for line in _LINE.finditer(text))


def cut(text: str, language: str, into_sentences: bool, reflow: bool) -> list[Segment]:
    """A segment for each paragraph, or for each of its sentences."""
    segments = []
    for number, (start, end) in enumerate(_paragraphs(text, reflow)):
        paragraph = text[start:end]
        whole = [(0, len(paragraph))]
        # A line break in a wrapped paragraph must not pass for the end of a sentence.
        flat = paragraph.replace("\r", " ").replace("\n", " ")
        for a, b in (
            Passage(flat, Pair(language, language)).sentences() if into_sentences else whole
        ):
            lines = map(str.strip, paragraph[a:b].split("\n"))
            segments.append(
                Segment(
                    source=sentence_gap(language).join(lines),
                    span=Span(start=start + a, end=start + b),
                    paragraph=number if into_sentences else None,
                )
            )
    return segments


def sentence_ranges(source: str, language: str) -> list[Range]:
    """No cut falls inside a pair of tags."""
    ranges: list[Range] = []
    for start, end in Passage(source, Pair(language, language)).sentences():
        if ranges and not tags.are_balanced(source[slice(*ranges[-1])]) and "<g" in source:
            start = ranges.pop()[0]
        ranges.append((start, end))
    return ranges


def by_sentence(segment: Segment, document: Document, number: int) -> list[Segment]:
    """A paragraph of a laid-out document as its sentences. `number` is for one that has none."""
    assert segment.span and document.text is not None
    start, language = segment.span.start, document.source_lang or "und"
    if segment.done or document.text[start : segment.span.end] != segment.source:
        return [segment]
    sentences = []
    for a, b in sentence_ranges(segment.source, language):
        source = segment.source[a:b]
        own = {"source": source, "span": Span(start=start + a, end=start + b), "flags": []}
        own["paragraph"] = number if segment.paragraph is None else segment.paragraph
        own["markup"] = [each for each in segment.markup or () if each.tag in source] or None
        sentences.append(segment.model_copy(update=own | {"edits": []}))
    return sentences


def _paragraphs(text: str, reflow: bool) -> list[Range]:
    paragraphs: list[Range] = []
    runs_on = False
    for start, end in line_ranges(text):
        if runs_on and start < end and not _OPENS_A_BLOCK.match(text, start):
            paragraphs[-1] = (paragraphs[-1][0], end)
        elif start < end:
            paragraphs.append((start, end))
        runs_on = reflow and start < end and not _ENDS_A_BLOCK.match(text, start)
    return paragraphs


def looks_hard_wrapped(text: str) -> bool:
    """Many lines of a usual width stop inside a sentence, which the next line continues."""
    lines = [line.strip() for line in text[:100_000].split("\n")]
    broken = sum(
        40 <= len(line) <= 120 and line[-1] not in '.!?:…"”»' and following[:1].islower()
        for line, following in pairwise(lines)
    )
    return broken >= max(2, sum(map(bool, lines)) / 4)


def matches_text(document: Document) -> bool:
    """The segments are still what `text` says, and leave none of it out."""
    text, done = document.text or "", 0
    for segment in document.segments:
        assert segment.span
        start, end = segment.span.start, segment.span.end
        if start < done or text[done:start].strip():
            return False
        if "".join(text[start:end].split()) != "".join(segment.source.split()):
            return False
        done = end
    return not text[done:].strip()


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, re.split(r"[\r\n]", text))))


def translated_text(document: Document) -> str:
    """`text` with its segments translated. One that failed keeps its source."""
    text = document.text or ""
    parts, translations = [], []
    for segment in document.segments:
        assert segment.span
        parts.append((segment.span.start, segment.span.end))
        if segment.translation is None or segment.translation == segment.source:
            translations.append(text[segment.span.start : segment.span.end])
        else:
            keeps_lines = "\n" in segment.source
            translations.append(
                segment.translation if keeps_lines else one_line(segment.translation)
            )
    return rebuild(text, parts, translations, document.pair) if parts else text


def finish(document: Document) -> Document:
    """Give a document that came as raw text its `translation`."""
    if document.laid_out:
        document.translation = translated_text(document)
    return document
