"""`docmt terms`: a translation's recurring terms, as a glossary for someone to correct."""

import os
import sys
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from docmt.actors import hub
from docmt.actors.language.parsing import find_pipeline
from docmt.actors.language.passage import Passage
from docmt.actors.metrics.sample import UNKNOWN, Sample
from docmt.actors.postedit.lines import LONGEST_LINE, Line, composed, paired
from docmt.actors.postedit.terminology import recurring_terms
from docmt.actors.postedit.toolkit import Toolkit
from docmt.pipelines.evaluation import reading
from docmt.pipelines.evaluation.systems import line_up
from docmt.pipelines.formats import suffix
from docmt.pipelines.reading import spreadsheet
from docmt.pipelines.storage import Location
from docmt.schemas.errors import InputError, explaining_failure
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import TermSettings

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class DraftEntry(BaseModel):
    source_lang: str
    target_lang: str
    source: str
    translation: str
    uses: int
    others: list[str]
    """Its other translations."""


def draft(
    given: reading.Given, output: str | os.PathLike[str] | None, settings: TermSettings
) -> list[DraftEntry]:
    """Writes them too, if there is an `output`; `-` is standard output."""
    place = None if output in (None, "-") else Location.of(output or "")
    if place and suffix(place.name) not in _SEPARATORS:
        raise InputError(f"-o {place}: the glossary's name must end in .csv or .tsv")
    if place and place.exists():
        raise InputError(f"{place} exists, and may hold someone's corrections; choose another -o")
    system = reading.read(given, "the input", settings)
    if isinstance(system, reading.Lines) and not settings.source:
        raise InputError(f"{system.where} has lines of translations; give their --source")
    [samples] = line_up({"the input": system}, settings).values()
    pairs = sorted({sample.pair for sample in samples})
    if any(UNKNOWN in pair for pair in pairs) or not any(any(s.sources) for s in samples):
        raise InputError("terms need the source and both languages; give --source, --from and --to")
    for language in {language for pair in pairs for language in pair}:
        find_pipeline(language)
    entries = []
    with Toolkit(hub.pin(settings.aligner)[0]) as tools, explaining_failure("the search for terms"):
        for pair in pairs:
            lines = [*_lines(samples, pair)]
            entries += [
                DraftEntry(source_lang=pair.source, target_lang=pair.target, **term._asdict())
                for term in recurring_terms(lines, pair, tools, settings.least, settings.most)
            ]
    if place:
        with place.create() as file:
            file.write(_table(entries, pairs, _SEPARATORS[suffix(place.name)]))
    elif output:
        sys.stdout.buffer.write(_table(entries, pairs, ","))
    return entries


def _lines(samples: Sequence[Sample], pair: Pair) -> Iterator[Line]:
    units = (unit for sample in samples if sample.pair == pair for unit in sample.units())
    for unit in (unit for unit in units if unit.hypothesis.strip() and unit.source):
        source, translation = Passage(composed(unit.source), pair), composed(unit.hypothesis)
        for (a, b), (c, d) in paired(source, translation):
            if max(b - a, d - c) <= LONGEST_LINE:
                yield Line(source.text[a:b], translation[c:d])


def _table(entries: Sequence[DraftEntry], pairs: Sequence[Pair], separator: str) -> bytes:
    """Every term begins with a letter, so no spreadsheet takes a cell for a formula."""
    languages = [*dict.fromkeys(language for pair in pairs for language in pair)]
    rows = []
    for entry in entries:
        terms = {entry.source_lang: entry.source, entry.target_lang: entry.translation}
        rows.append(
            [*(terms.get(each, "") for each in languages), entry.uses, ", ".join(entry.others)]
        )
    return spreadsheet.write([*languages, "times used", "also translated as"], rows, separator)
