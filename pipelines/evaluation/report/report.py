"""`docmt report`: evaluates systems, finds their inconsistent terms, and writes the page."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from docmt.actors.metrics.ltcr import TermLtcr, Use
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import Sample
from docmt.actors.translator.engines import has_local_gpu
from docmt.pipelines.evaluation.evaluate import Evaluation
from docmt.pipelines.evaluation.measuring import run_here
from docmt.pipelines.evaluation.reading import Given
from docmt.pipelines.evaluation.report.page import Page, Term
from docmt.pipelines.progress import Progress
from docmt.pipelines.storage import Location
from docmt.schemas.errors import InputError, explaining_failure
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import EvaluationSettings

log = logging.getLogger(__name__)

Versions = Sequence[Sample]
"""A document, as each system has it."""

_QUICK = {False: 200_000, True: 5_000_000}  # characters of translation to align, by having a GPU


def report(
    given: Given | Mapping[str, Given],
    output: str | os.PathLike[str],
    settings: EvaluationSettings,
    terms: bool | None,
) -> None:
    place = Location.of(output)
    if not (place.name.lower().endswith((".html", ".htm")) or place.is_stream()):
        raise InputError(f"-o {place}: the page's name must end in .html")
    evaluation = Evaluation(given, settings, in_full=True)
    documents = list(zip(*evaluation.systems.values(), strict=True))
    manifests = {name: run.read_manifest() for name, run in evaluation.runs.items()}
    made_by = {name: manifest.settings for name, manifest in manifests.items() if manifest}
    on_gpu = has_local_gpu()
    finders = {} if terms is False else _finders(documents, settings, required=bool(terms))
    searched = _affordable(documents, finders, math.inf if terms else _QUICK[on_gpu])
    if searched and len(searched) < len(documents):
        log.info("Terms are sought in %d of the documents; --terms does all.", len(searched))
    with Models(on_gpu) as models:
        scores = evaluation.scores(lambda jobs: run_here(jobs, models))
        found = list(_terms(searched, finders, models))
    title = ", ".join(evaluation.systems)
    Page(title, evaluation.systems, scores, made_by, found, len(searched)).write(place)


def _finders(
    documents: Sequence[Versions], settings: EvaluationSettings, required: bool
) -> dict[Pair, TermLtcr]:
    finders = {}
    has_sources = any(any(each[0].sources) for each in documents)
    for pair in {each[0].pair for each in documents}:
        try:
            if not has_sources:
                raise InputError("terms need the source; give --source")
            finders[pair] = TermLtcr("--terms", pair, settings)
        except InputError as error:
            if required:
                raise
            log.warning("Terms are left out: %s", error)
    return finders


def _affordable(
    documents: Sequence[Versions], finders: dict[Pair, TermLtcr], characters: float
) -> dict[int, Versions]:
    """The first documents that fit in so much translated text."""
    chosen = {}
    for number, versions in enumerate(documents):
        size = sum(len(text) for sample in versions for text in sample.hypotheses)
        finder = finders.get(versions[0].pair)
        if finder and size <= characters and all(map(finder.takes, versions)):
            chosen[number] = versions
            characters -= size
    return chosen


def _terms(
    documents: dict[int, Versions], finders: dict[Pair, TermLtcr], models: Models
) -> Iterator[Term]:
    done = 0
    with closing(Progress(sum(len(each[0]) for each in documents.values()))) as progress:
        for number, versions in documents.items():
            units = [list(sample.units()) for sample in versions]
            with explaining_failure("the search for terms"):
                found = finders[versions[0].pair].uses(units, models)
            for system, uses in enumerate(found):
                for term, renderings in _inconsistent(uses, [u.first for u in units[system]]):
                    yield Term(number, system, term, renderings)
            progress.show(done := done + len(versions[0]))


def _inconsistent(uses: list[Use], places: list[int]) -> Iterator[tuple[str, dict[str, list[int]]]]:
    """Each form is shown as it was first written."""
    forms: dict[str, dict[str, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use in uses:
        if use.form:
            forms[use.term][use.form].append(use)
    for term, own in forms.items():
        if len(own) > 1:
            commonest = sorted(own.values(), key=len, reverse=True)
            yield term, {each[0].rendering: [places[u.unit] for u in each] for each in commonest}
