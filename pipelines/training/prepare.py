"""The path from documents to examples: read, relabel, split, back-translate, add context, write."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from docmt.actors.language.labelling import find_identifier
from docmt.actors.translator.models import lookup
from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.context.condensing import Condensing, needed_condenser
from docmt.pipelines.context.relevance import needed_scorer
from docmt.pipelines.formats import jsonl
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.placement import on_best_device, uses_gpu
from docmt.pipelines.pools.steps import retrieve_into
from docmt.pipelines.reading.backlog import Backlog, temporary_backlog
from docmt.pipelines.reading.corpus import Corpus, Entry
from docmt.pipelines.reading.intake import admit_monolingual, admit_parallel, admit_translated
from docmt.pipelines.storage import Location
from docmt.pipelines.training.back_translation import back_settings, back_translate
from docmt.pipelines.training.examples import learned_settings, with_form, write_examples
from docmt.pipelines.training.folder import MANIFEST, holding, write_prepared
from docmt.pipelines.training.relabelling import relabel
from docmt.pipelines.training.selection import UNPAIRED, Selection
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.document import Document, Segment
from docmt.schemas.errors import InputError
from docmt.schemas.settings.training import PreparationSettings
from docmt.schemas.settings.translation import Settings
from docmt.schemas.training import Prepared, Split

log = logging.getLogger(__name__)

_OF_A_SEGMENT = {
    "source",
    "reference",
    "paragraph",
    "section",
    "note",
    "protected",
    "markup",
    "context",
}


def prepare(
    inputs: Sequence[str | os.PathLike[str]],
    folder: Location,
    settings: PreparationSettings,
    pool: Pool,
) -> Prepared:
    if not settings.model:
        raise InputError(
            "name the model that is to be trained with --model, such as google/mt5-small"
        )
    if not folder.local:
        raise InputError("prepared data needs a folder on a disk")
    learned_settings(settings)
    with ExitStack() as stack:
        parallel, monolingual, chosen = (
            stack.enter_context(temporary_backlog(lambda segment: True)) for _ in range(3)
        )
        card = lookup.describe_trainable(settings.model, settings.revision, settings.context_length)
        work = _Preparation(card, folder, settings, pool, parallel, monolingual)
        work.read(inputs)
        with holding(folder):
            return work.finish(chosen)


class _Preparation:
    def __init__(
        self,
        card: ModelCard,
        folder: Location,
        settings: PreparationSettings,
        pool: Pool,
        parallel: Backlog,
        monolingual: Backlog,
    ) -> None:
        self._card, self._folder, self._settings, self._pool = card, folder, settings, pool
        self._parallel, self._monolingual = parallel, monolingual
        self._record = Prepared(model=card.name, revision=card.revision)
        self._selection = Selection(settings, self._record.left_out)

    def read(self, inputs: Sequence[str | os.PathLike[str]]) -> None:
        """Finds every fault in the input before anything is written."""
        settings, folder, parallel = self._settings, self._folder, self._parallel
        corpora = [Corpus(inputs, settings, folder, admit_parallel)]
        parallel.fill(corpora[0])
        if not parallel.referenced:
            raise InputError(
                "the input has no references; give each segment a `reference`, or give lines of "
                "text with --reference"
            )
        if settings.background not in (None, "none") and not (parallel.noted or parallel.sectioned):
            raise InputError(
                "--background needs segments with a `note` or a `section`; see --notes"
            )
        plain = Settings(encoding=settings.encoding)
        for name in settings.exclude:
            for document in Corpus([name], plain, folder, admit_translated).all_documents():
                self._selection.bar(document)
        targets = {pair.target for pair in parallel.pairs}
        usual = plain.model_copy(
            update={"target_lang": min(targets) if len(targets) == 1 else None}
        )
        for name in settings.monolingual:
            corpora.append(Corpus([name], usual, folder, admit_monolingual))
            self._monolingual.fill(corpora[-1])
        if settings.monolingual:
            self._back = back_settings(settings)
            if len({pair.source for pair in parallel.pairs}) > 1:
                raise InputError("--monolingual needs one source language to translate it into")
        if settings.relabel:
            find_identifier(settings.identifier)
        self._record.unreadable_rows = sum(corpus.unreadable_count for corpus in corpora)

    def finish(self, chosen: Backlog) -> Prepared:
        settings, record, selection = self._settings, self._record, self._selection
        if settings.relabel:
            self._relabel()
        selection.split(self._parallel)
        (self._folder / MANIFEST).delete()
        chosen.fill(self._select())
        if settings.monolingual:
            chosen.fill(self._synthetic())
        self._add_context(chosen)
        settings = self._settings
        if not self._parallel.sectioned:
            settings = settings.model_copy(update={"sections": False})
        card = with_form(self._card, settings, chosen.pairs, chosen)
        assert card.form
        checked_planner(card, settings, chosen.pairs)
        write_examples(chosen, card, settings, self._pool, self._folder, record)
        record.form, record.left_out = card.form, +record.left_out
        write_prepared(self._folder, record)
        return record

    def _relabel(self) -> None:
        named = {language for pair in self._parallel.pairs for language in pair}
        named |= {document.source_lang or "" for document in self._monolingual}
        for backlog in (self._parallel, self._monolingual):
            allowed = sorted({*named, *self._settings.languages} - {""})
            relabel(backlog, self._settings.identifier, allowed, self._pool, self._record)

    def _select(self) -> Iterator[Entry]:
        """Writes the held-out documents, and gives those that become examples."""
        selection, record = self._selection, self._record
        held: dict[Split, list[Document]] = {"dev": [], "test": []}
        for document in self._parallel:
            if document.segments and (split := selection.split_of(document)) != "train":
                held[split].append(document)
                selection.bar(document)
        for split, documents in held.items():
            held[split] = list(selection.distinct(documents))
            record.documents[split] = len(held[split])
            with (self._folder / "documents" / f"{split}.jsonl").create() as file:
                jsonl.write(held[split], file)
        yield from (entry for each in held["dev"] for entry in self._entries(each, "dev"))
        rest = (d for d in self._parallel if d.segments and selection.split_of(d) == "train")
        record.documents["train"] = 0
        for document in selection.distinct(rest):
            record.documents["train"] += 1
            record.left_out[UNPAIRED] += sum(not s.reference for s in document.segments)
            yield from self._entries(selection.without_overlap(document), "train")

    def _entries(self, document: Document, split: Split) -> Iterator[Entry]:
        segments = [Segment(**s.model_dump(include=_OF_A_SEGMENT)) for s in document.segments]
        source, target = document.pair
        yield Entry(
            Document(id=document.id, source_lang=source, target_lang=target, segments=segments),
            split,
            "jsonl",
        )
        if self._settings.both_ways:  # notes and context were made for the other side
            back = [
                Segment(
                    source=s.reference or "",
                    reference=s.reference and s.source,
                    paragraph=s.paragraph,
                )
                for s in segments
            ]
            yield Entry(
                Document(id=document.id, source_lang=target, target_lang=source, segments=back),
                split,
                "jsonl",
            )

    def _synthetic(self) -> Iterator[Entry]:
        """Never reversed: what a model wrote is only ever a source."""
        [language] = {pair.source for pair in self._parallel.pairs}
        selection = self._selection
        documents = (d for d in self._monolingual if d.segments and d.source_lang != language)
        folder, left_out = self._folder / "back-translation", self._record.left_out
        for document in back_translate(
            selection.distinct(documents), language, self._back, folder, self._pool, left_out
        ):
            yield Entry(selection.without_overlap(document), "synthetic", "jsonl")

    def _add_context(self, chosen: Backlog) -> None:
        settings, pool = self._settings, self._pool
        if condenser := needed_condenser(settings, chosen.noted):
            on_gpu = uses_gpu(settings, pool.has_gpu)
            Condensing(condenser, on_gpu, self._folder.local).revise(chosen, pool)
            self._settings = settings.model_copy(update={"condenser": condenser.model.name})
        if scorer := needed_scorer(settings, chosen.lacking_context):
            log.info("Retrieving context with %s.", scorer)
            scorer = on_best_device(scorer, settings, pool.has_gpu)
            retrieve_into(chosen, scorer, settings, pool)
