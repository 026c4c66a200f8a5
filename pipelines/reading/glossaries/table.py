"""A glossary as CSV or TSV: a term and its translation, or a column for each language."""

from collections.abc import Iterator, Sequence

import regex

from docmt.pipelines.reading import spreadsheet
from docmt.pipelines.reading.glossaries.headings import KEEP, STATUS, language, roles_of
from docmt.schemas.glossary import REJECTED, SOURCE, TARGET

Terms = dict[str, list[str]]

_KEEP_MARK = regex.compile(r"(?i)[\[(<]?(dnt|do[ _-]not[ _-]translate)[\])>]?")
# A spreadsheet saves TRUE and FALSE in its own language.
_YES = {"yes", "y", "x", "1", "true", "dnt", "✓", "oui", "vrai", "ja", "wahr", "sí", "verdadero"}
_NO = {"", "no", "n", "0", "-", "false", "non", "faux", "nein", "falsch", "falso"}


def read(data: bytes) -> Iterator[tuple[str, Terms]]:
    rows = spreadsheet.rows(data)
    if rows and all(map(_names_its_languages, (cells for _, cells in rows))):
        for number, (term, translation, source, target) in rows:
            yield f"line {number}", {source: [term], target: [translation]}
        return
    roles = roles_of(rows[0][1]) if rows else []
    for number, cells in rows[bool(roles) :]:
        try:
            if not roles and len(rows[0][1]) == 2 and any(cells[2:]):
                raise ValueError(
                    "has more columns than the first; put a term that holds the separator in "
                    "quotation marks, or give the columns headings"
                )
            terms = _terms(cells, roles or (SOURCE, TARGET))
        except ValueError as error:
            raise ValueError(f"line {number} {error}") from None
        yield f"line {number}", terms


def _names_its_languages(cells: Sequence[str]) -> bool:
    """As in `swell,houle,EN,FR`."""
    codes = [cell for cell in cells[2:] if len(cell) < 8 and language(cell)]
    return len(cells) == 4 and len({*codes}) == 2 and not language(cells[0])


def _terms(cells: Sequence[str], roles: Sequence[str | None]) -> Terms:
    terms: Terms = {}
    for role, cell in zip(roles, cells, strict=False):
        if role and cell and (role == KEEP or not _KEEP_MARK.fullmatch(cell)):
            terms.setdefault(role, []).extend(cell.split("|"))
    status, keep = ("".join(terms.pop(role, ())).lower() for role in (STATUS, KEEP))
    if keep not in _YES | _NO:
        raise ValueError(f"has {keep!r} under do not translate; write yes or no")
    if status.replace(" ", "").startswith(REJECTED):
        return {}
    if keep in _YES:
        return {SOURCE: terms.get(SOURCE) or next(iter(terms.values()), [])}
    if [*terms] == [TARGET]:
        raise ValueError("has a translation, but no term")
    return terms
