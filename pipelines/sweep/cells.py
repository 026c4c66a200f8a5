"""Settles each cell: its model, its scorer, its data, and from all these its key."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any, TypeVar

from docmt.actors.background import CondenserCard
from docmt.actors.metrics.sample import Sample
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator.engines import choose_model
from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.context.condensing import needed_condenser, noted_languages
from docmt.pipelines.context.relevance import needed_scorer
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.sweep.grid import Cell
from docmt.pipelines.writing.resume import deciding_settings
from docmt.schemas.document import Document
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import RelevanceSettings, Settings

log = logging.getLogger(__name__)

T = TypeVar("T")

_FOR_MODEL = {"model", "revision", "engine", "endpoint", "engine_args", "context_length", "beam"}
_FOR_SCORER = {*RelevanceSettings.model_fields, "strategy"} - {"k", "threshold"}


@dataclass(eq=False)
class Task:
    """A cell, with all that is known of it before any weights load."""

    cell: Cell
    texts: str
    """A hash of the sources and references. Cells that share it can be compared."""
    data: str
    """A hash of the documents as they are to be translated."""
    pairs: list[Pair]
    referenced: set[Pair]
    noted: set[str]
    """The source languages of the documents with notes."""
    card: ModelCard | None = None
    condenser: CondenserCard | None = None
    scorer: ScorerCard | None = None
    key: str = ""
    deciding: dict[str, Any] = field(default_factory=dict)
    error: str | None = None

    def __str__(self) -> str:
        return f"{self.cell.test_set}: {self.cell.name}"

    def fail(self, error: DocmtError) -> None:
        self.error = str(error)
        log.warning("The cell %s failed: %s", self, error)


def read_documents(cell: Cell) -> list[Document]:
    documents = [d for d in Corpus([cell.source], cell.settings).all_documents() if d.segments]
    if not documents:
        raise InputError(f"{cell.source} holds no segments")
    return documents


def texts_digest(samples: Iterable[Sample]) -> str:
    return digest([[sample.pair, sample.sources, sample.references] for sample in samples])


def settle(cells: Sequence[Cell], has_gpu: Callable[[], bool]) -> list[Task]:
    """A fault in a test set stops the sweep. One in a cell's model or scorer fails that cell."""
    tasks, lacking = [], []
    for cell in cells:
        documents = read_documents(cell)
        samples = [Sample.of(document) for document in documents]
        pairs = sorted({sample.pair for sample in samples})
        referenced = {sample.pair for sample in samples if sample.has_references}
        data = digest([document.model_dump_json() for document in documents])
        tasks.append(
            Task(cell, texts_digest(samples), data, pairs, referenced, noted_languages(documents))
        )
        open_ = (d for d in documents if any(s.context is None for s in d.segments))
        lacking.append(sorted({document.pair.source for document in open_}))
    answers: dict[str, Any] = {}
    for task, languages in zip(tasks, lacking, strict=True):
        try:
            _pin(task, languages, has_gpu, answers)
        except DocmtError as error:
            task.fail(error)
    return tasks


def _pin(
    task: Task, languages: list[str], has_gpu: Callable[[], bool], answers: dict[str, Any]
) -> None:
    def once(question: Any, ask: Callable[[], T]) -> T:
        """A server that is down is waited for once, and a background corpus is read once."""
        if (key := digest(question)) not in answers:
            try:
                answers[key] = ask()
            except DocmtError as error:
                answers[key] = error
        if isinstance(answer := answers[key], DocmtError):
            raise answer
        return answer  # type: ignore[no-any-return]

    settings, pairs = task.cell.settings, task.pairs
    task.card = once(
        [values(settings, _FOR_MODEL), pairs], lambda: choose_model(settings, pairs, has_gpu)
    )
    task.scorer = once(
        [values(settings, _FOR_SCORER), languages], lambda: needed_scorer(settings, languages)
    )
    task.condenser = once(
        [values(settings, {"background", "condenser"}), sorted(task.noted)],
        lambda: needed_condenser(settings, task.noted),
    )
    task.deciding = deciding_settings(settings, task.card, task.scorer, task.condenser)
    server = values(settings, {"endpoint"}) if task.cell.varies_endpoint else None
    task.key = digest([task.deciding, server, task.cell.test_set, task.data, version("docmt")])


def values(settings: Settings, names: set[str]) -> dict[str, Any]:
    """Only for hashing: the endpoint is there in the clear."""
    found = settings.model_dump(mode="json", include=names)
    if "endpoint" in names and settings.endpoint:
        found["endpoint"] = settings.endpoint.get_secret_value()
    return found


def digest(facts: Any) -> str:
    return hashlib.blake2b(json.dumps(facts, sort_keys=True).encode(), digest_size=10).hexdigest()
