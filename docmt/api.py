"""The Python interface. Keyword options are the settings, plus `config`, a YAML file of them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING, Any, Self, overload

from docmt.actors import extras
from docmt.actors.relevance.merged import Row
from docmt.pipelines.configuration import (
    load_evaluation_settings,
    load_outside_settings,
    load_preparation_settings,
    load_scoring_settings,
    load_server_settings,
    load_settings,
    load_term_settings,
    load_training_settings,
)
from docmt.pipelines.context import retrieve as retrieving
from docmt.pipelines.evaluation import contrastive_probe as contrastive
from docmt.pipelines.evaluation import merged_probe as merged
from docmt.pipelines.evaluation.evaluate import Evaluation
from docmt.pipelines.evaluation.reading import Given
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.on_ray.pool import RayPool
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.postediting import files as editing
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.reading.earlier import open_previous
from docmt.pipelines.reading.reception import Reception
from docmt.pipelines.storage import Location
from docmt.pipelines.translation import dry_run, files
from docmt.pipelines.translation import run as running
from docmt.pipelines.translation.documents import Session
from docmt.pipelines.writing import export as exporting
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.document import Document
from docmt.schemas.run import Summary
from docmt.schemas.scores import Score
from docmt.schemas.settings.translation import Settings
from docmt.schemas.training import Prepared, Trained
from docmt.schemas.usage import Usage

if TYPE_CHECKING:
    from docmt.pipelines.postediting.draft_glossary import DraftEntry
    from docmt.pipelines.sweep.sweep import Swept

Path = str | os.PathLike[str]
Source = str | Mapping[str, Any] | Document
"""Raw text, a row in the JSONL form, or a document."""
Systems = Given | Mapping[str, Given]
"""A path, several, or one system's documents; or a name for each system, with either."""


class Translator:
    """Keeps one model loaded between calls. Use it in a `with` block, or `close` it."""

    def __init__(self, **options: Any) -> None:
        self.settings = load_settings(**options)
        self._session = Session(self.settings)

    @overload
    def translate(self, source: Source) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, source: Iterable[Source] | os.PathLike[str]) -> list[Document]: ...
    def translate(self, source: Any) -> Document | list[Document]:
        """One document for one; a list, in order, for many, several targets or a `pathlib.Path`."""
        return _through(self._session, source, self.settings)

    @property
    def usage(self) -> Usage:
        """Requests and tokens so far."""
        return self._session.usage

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@overload
def translate(source: Source, **options: Any) -> Document: ...
@overload
def translate(source: Iterable[Source] | os.PathLike[str], **options: Any) -> list[Document]: ...
def translate(source: Any, **options: Any) -> Document | list[Document]:
    """Load a model, translate, and release it. See `Translator.translate`."""
    with Translator(**options) as translator:
        translated: Document | list[Document] = translator.translate(source)
        return translated


def translate_files(
    inputs: Path | Sequence[Path], output: Path | None, as_jsonl: bool = False, **options: Any
) -> Summary:
    """`docmt translate`: files or folders to a file or folder, in this process."""
    return files.translate_files(_several(inputs), output, load_settings(**options), as_jsonl)


def translate_corpus(
    inputs: Path | Sequence[Path], run: Path, as_job: bool = False, **options: Any
) -> Summary:
    """`docmt translate-corpus`: into a run folder, on Ray. The same call again resumes.

    It is a Ray job if `as_job`, or if RAY_ADDRESS is the URL of a cluster's dashboard.
    """
    settings = load_settings(**options)
    if as_job or cluster.is_job_server():
        from docmt.pipelines.on_ray.order import Order
        from docmt.pipelines.on_ray.submit import submit

        return submit(Order.of(_several(inputs), run, settings))
    folder = RunFolder(Location.of(run))
    with RayPool() as pool:
        corpus = Corpus(_several(inputs), settings, folder.location)
        return running.translate_corpus(corpus, folder, settings, pool)


@overload
def postedit(source: Mapping[str, Any] | Document, **options: Any) -> Document: ...
@overload
def postedit(source: Iterable[Source] | os.PathLike[str], **options: Any) -> list[Document]: ...
def postedit(source: Any, **options: Any) -> Document | list[Document]:
    """Post-edited copies of translated documents, given as to `translate`."""
    settings = load_outside_settings(**options)
    with closing(Session(settings)) as session:
        return _through(session, source, settings)


def postedit_files(
    inputs: Path | Sequence[Path],
    output: Path | None,
    as_jsonl: bool = False,
    on_ray: bool = False,
    **options: Any,
) -> Summary:
    """`docmt postedit`: any system's output, or a run folder, to a file or folder."""
    settings = load_outside_settings(**options)
    with _pool(on_ray) as pool:
        return editing.postedit_files(_several(inputs), output, settings, pool, as_jsonl)


def terms(system: Given, output: Path | None = None, **options: Any) -> "list[DraftEntry]":
    """`docmt terms`: a translation's recurring terms; with an output, as a draft glossary."""
    from docmt.pipelines.postediting import draft_glossary

    return draft_glossary.draft(system, output, load_term_settings(**options))


def forecast(
    inputs: Path | Sequence[Path], on_ray: bool = False, **options: Any
) -> dry_run.Forecast:
    """`--dry-run`: the plan, the token counts and the first prompt. No weights are loaded."""
    settings = load_settings(**options)
    with _pool(on_ray) as pool:
        return dry_run.forecast(Corpus(_several(inputs), settings), settings, pool)


def retrieve(
    inputs: Path | Sequence[Path], output: Path | None, on_ray: bool = False, **options: Any
) -> retrieving.Retrieved:
    """`docmt retrieve`: fill in every segment's `context`, and translate nothing."""
    settings = load_scoring_settings(**options)
    with _pool(on_ray) as pool:
        return retrieving.retrieve_files(_several(inputs), output, settings, pool)


def probe_merged(
    inputs: Path | Sequence[Path], scorers: Sequence[str] = (), **options: Any
) -> list[Row]:
    """`docmt probe merged`: how well each scorer tells two interleaved documents apart."""
    return merged.probe(_several(inputs), scorers, options)


def probe_contrastive(inputs: Path | Sequence[Path], **options: Any) -> list[contrastive.Accuracy]:
    """`docmt probe contrastive`: how often a model prefers the translation that fits."""
    return contrastive.probe(_several(inputs), load_settings(**options))


def evaluate(systems: Systems, on_ray: bool = False, **options: Any) -> list[Score]:
    """`docmt evaluate`: a row for each system, metric, pair of languages and slice."""
    evaluation = Evaluation(systems, load_evaluation_settings(**options))
    with _pool(on_ray) as pool:
        return evaluation.scores(pool.measure)


def report(systems: Systems, page: Path, terms: bool | None = None, **options: Any) -> None:
    """`docmt report`: one HTML page, with the options of `evaluate`."""
    from docmt.pipelines.evaluation.report import report as reporting  # its imports are slow

    reporting.report(systems, page, load_evaluation_settings(**options), terms)


def sweep(
    grid: Path, folder: Path, data: Path | None = None, fresh: bool = False, dry_run: bool = False
) -> "Swept":
    """`docmt sweep`, on Ray. A drop or a failed cell raises nothing: the results say so."""
    from docmt.pipelines.sweep import sweep as sweeping

    with RayPool() as pool:
        return sweeping.sweep(grid, Location.of(folder), pool, data, fresh, dry_run)


def prepare(inputs: Path | Sequence[Path], folder: Path, **options: Any) -> Prepared:
    """`docmt prepare`, on Ray: documents with references to a folder of training examples."""
    from docmt.pipelines.training import prepare as preparing

    settings = load_preparation_settings(**options)
    with RayPool() as pool:
        return preparing.prepare(_several(inputs), Location.of(folder), settings, pool)


def train(data: Path, folder: Path, **options: Any) -> Trained:
    """`docmt train`, on Ray: prepared data to a model's folder. The same call again resumes."""
    extras.require("train", "docmt train")
    from docmt.pipelines.training import train as training

    settings = load_training_settings(**options)
    with RayPool() as pool:
        return training.train(Location.of(data), Location.of(folder), settings, pool.train)


def serve(host: str = "127.0.0.1", port: int = 8080, **options: Any) -> None:
    """`docmt serve`, on Ray Serve. It returns after Ctrl-C."""
    extras.require("serve", "docmt serve")
    from docmt.web import server

    server.serve(load_server_settings(**options), host, port)


def export(run: Path, output: Path | None, as_jsonl: bool = False) -> Summary:
    """`docmt export`: a run folder to a file or folder, in the order of the input."""
    return exporting.export(RunFolder(Location.of(run)), output, as_jsonl)


def _through(session: Session, source: Any, settings: Settings) -> Document | list[Document]:
    if isinstance(source, os.PathLike):
        return session.translate(Corpus([source], settings).all_documents())
    one = isinstance(source, str | Mapping | Document)
    reception = Reception(settings, previous=open_previous(settings))
    documents = session.translate(list(reception.all_of([source] if one else source)))
    return documents[0] if one and not settings.targets else documents


def _pool(on_ray: bool) -> AbstractContextManager[Pool]:
    return RayPool() if on_ray else nullcontext(LocalPool())


def _several(inputs: Path | Sequence[Path]) -> Sequence[Path]:
    return [inputs] if isinstance(inputs, str | os.PathLike) else inputs
