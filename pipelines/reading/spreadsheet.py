"""CSV and TSV, as spreadsheets save them and as people type them."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Sequence

import regex

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))  # a commentary may fill pages


def _decoded(data: bytes) -> str:
    """A spreadsheet's "Unicode text" is UTF-16, and says so."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if marked else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f'byte {error.start} is not UTF-8; save it as "CSV UTF-8"') from None
    if "\0" in text:
        raise ValueError('it has NUL bytes; save it as "CSV UTF-8"')
    return unicodedata.normalize("NFC", text).replace("\ufeff", "")


def rows(data: bytes) -> list[tuple[int, list[str]]]:
    """Those that hold something, with their line numbers. The first decides the separator."""
    text = _decoded(data)
    stated = regex.match(r"(?i)\s*sep=(.)(?=[\r\n])", text)
    text = text[stated.end() :] if stated else text
    bare = regex.sub(r'"[^"]*"', "", text[:100_000])
    lines = [line for line in bare.splitlines() if line.strip()]
    separator = stated[1] if stated else max("\t;,", key=lambda s: sum(s in line for line in lines))
    # People type quotation marks bare between tabs; spreadsheets enclose whole cells in them.
    typed = separator == "\t" and regex.search(r'(?m)(^|\t)"[^"\t\n]*"[^"\t\r\n]', text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if typed else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}; check its quotation marks") from None
    return [(number, cells) for number, cells in rows if any(cells)]


def write(headings: Sequence[str], rows: Sequence[Sequence[object]], separator: str) -> bytes:
    """With the mark by which spreadsheets know UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([headings, *rows])
    return text.getvalue().encode("utf-8-sig")
