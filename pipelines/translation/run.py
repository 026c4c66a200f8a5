"""A run: reads the input, resumes what is in the run folder, translates the rest, and tidies up."""

import logging
import sqlite3
import time
from contextlib import closing
from functools import partial
from importlib.metadata import version

from docmt.actors.background import CondenserCard
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator.engines import choose_model
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.planner import Planner
from docmt.pipelines.context.condensing import Condensing, needed_condenser
from docmt.pipelines.context.relevance import needed_scorer
from docmt.pipelines.evaluation.evaluate import compare
from docmt.pipelines.evaluation.measuring import Statistics
from docmt.pipelines.evaluation.panel import Panel, choose_panel
from docmt.pipelines.evaluation.reading import read_run
from docmt.pipelines.pools.following import follow
from docmt.pipelines.pools.interface import Pool, Stages
from docmt.pipelines.pools.placement import compete, on_best_device, uses_gpu
from docmt.pipelines.pools.steps import retrieve_into
from docmt.pipelines.postediting import needs
from docmt.pipelines.reading import layout
from docmt.pipelines.reading.backlog import Backlog, Work
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.translation.planning import checked_planner
from docmt.pipelines.writing import resume
from docmt.pipelines.writing.recorder import Recorder
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas import arrow
from docmt.schemas.document import Status
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.run import Manifest, Summary
from docmt.schemas.scores import Score
from docmt.schemas.settings.evaluation import ComparisonSettings
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

_AT_WORK = ("engine", "fix", "glossary")


def translate_corpus(
    corpus: Corpus, run: RunFolder, settings: Settings, pool: Pool, start_over: bool = False
) -> Summary:
    """Other settings than the folder's are refused, or with `start_over`, void its work."""
    to_do = partial(needs.is_to_do, settings)
    try:
        with run.lock() as scratch, closing(Backlog(scratch / ".backlog.sqlite", to_do)) as backlog:
            return _Attempt(corpus, run, settings, pool, backlog).finish(start_over)
    except sqlite3.OperationalError as error:
        raise DocmtError(f"the input cannot be queued for {run}: {error}") from error


def _streamed(panel: Panel) -> Panel | None:
    """The metrics that can work beside the translator. Models would want its GPUs or cores."""
    light = {pair: [m for m in metrics if not m.has_model] for pair, metrics in panel.items()}
    return light if any(light.values()) else None


class _Attempt:
    def __init__(
        self, corpus: Corpus, run: RunFolder, settings: Settings, pool: Pool, backlog: Backlog
    ) -> None:
        self._corpus, self._run, self._settings = corpus, run, settings
        self._pool, self._backlog = pool, backlog
        self._summary = Summary()
        self._lap_began = time.time()

    def finish(self, start_over: bool) -> Summary:
        run, backlog, summary = self._run, self._backlog, self._summary
        backlog.fill(self._corpus)
        summary.unreadable_rows = self._corpus.unreadable_count
        summary.problems, summary.skipped = self._corpus.unreadable, self._corpus.skipped
        self._lap("reading")
        names, pairs = self._settings.metrics, sorted(backlog.pairs)
        panel = choose_panel(names, self._settings, pairs, backlog.referenced)
        planner = self._planner()
        card = planner.card if planner else None
        scorer = (
            needed_scorer(self._settings, backlog.lacking_context) if self._translates else None
        )
        condenser = needed_condenser(self._settings, backlog.noted) if self._translates else None
        manifest = self._open(card, scorer, condenser, start_over)
        recorder = Recorder(run, resume.recover(run, backlog, self._settings), backlog)
        if condenser:
            on_gpu = uses_gpu(self._settings, self._pool.has_gpu)
            Condensing(condenser, on_gpu, backlog.path.parent).revise(backlog, self._pool)
            self._lap("condensing")
        work = backlog.seal()
        for table in arrow.to_tables(map(layout.finish, backlog.complete()), characters=1_000_000):
            recorder.add_documents(table)
            recorder.save_if_due()
        if work.documents and backlog.pairs:
            self._announce(work, planner)
            scorer = self._ahead(scorer, card) if scorer and card else None
            stages = Stages(
                scorer,
                card,
                _streamed(panel),
                edits_only=self._settings.edits_kept,
                has_markup=backlog.has_markup,
            )
            with self._pool.start(backlog.path, work, stages, self._settings) as flow:
                mail = follow(flow, work, recorder, bool(self._settings.fix))
                summary.usage = mail.usage
                self._lap("starting", mail.began)
                self._lap("translating")
        recorder.save()
        counts = resume.compact(run, backlog)
        run.clear_journal()
        summary.documents, summary.finished = len(backlog), True
        summary.segments = {status: counts.statuses[status] for status in Status}
        summary.flags = dict(counts.flags.most_common(20))
        summary.edits = dict(counts.edits.most_common())
        self._lap("finishing")
        manifest.summary = summary
        run.write_manifest(manifest)
        if any(panel.values()):
            summary.scores = self._score(panel)
            self._lap("scoring")
            run.write_manifest(manifest)
        return summary

    @property
    def _translates(self) -> bool:
        return bool(self._backlog.pairs) and not self._settings.edits_kept

    def _planner(self) -> Planner | None:
        settings, pairs = self._settings, self._backlog.pairs
        if pairs and needs.uses_engine(settings):
            return checked_planner(
                choose_model(settings, pairs, self._pool.has_gpu), settings, pairs
            )
        if pairs:
            needs.check(settings, pairs)
        return None

    def _announce(self, work: Work, planner: Planner | None) -> None:
        counts = (
            f"{work.segments:,} segments in {work.documents:,} of {len(self._backlog):,} documents"
        )
        model = f"{planner.card.name} on {planner.card.engine}" if planner else "no engine"
        if not (planner and self._translates):
            log.info("Post-editing %s, with %s.", counts, model)
            return
        log.info("Translating %s: %s, strategy %s.", counts, model, planner.strategy)
        if self._backlog.noted and not (planner.shows_background or self._settings.background):
            log.info("The notes are left out: the model was not trained to read any.")
        if given := self._corpus.given_context:
            fate = "left out" if planner.strategy == "segment" else "used as it stands"
            log.info("The context that %s segments bring is %s.", f"{given:,}", fate)

    def _score(self, panel: Panel) -> list[Score]:
        """Measures what the flow has not: work of earlier attempts, and all that needs a model."""
        samples = read_run(self._run).samples
        statistics = Statistics(keep_in=self._run.statistics)
        try:
            statistics.measure(panel, [[sample] for sample in samples], self._pool.measure)
        except BaseException as stop:
            if self._run.lasting:
                stop.add_note("The translation is finished and saved; only its scores are missing.")
            raise
        return compare({self._run.name: samples}, panel, statistics, ComparisonSettings())

    def _ahead(self, scorer: ScorerCard, card: ModelCard) -> ScorerCard | None:
        """The scorer, if it can work beside the translator. Otherwise it does all its work now."""
        log.info("Retrieving context with %s.", scorer)
        scorer = on_best_device(scorer, self._settings, self._pool.has_gpu)
        if not compete(scorer, card, self._pool.has_gpu):
            return scorer
        retrieve_into(self._backlog, scorer, self._settings, self._pool)
        self._lap("retrieving")
        return None

    def _open(
        self,
        card: ModelCard | None,
        scorer: ScorerCard | None,
        condenser: CondenserCard | None,
        start_over: bool,
    ) -> Manifest:
        run, earlier = self._run, self._run.read_manifest()
        deciding = resume.deciding_settings(self._settings, card, scorer, condenser)
        # Settings matter only once a model has done some of the work, and is to do more.
        if earlier and any(map(earlier.settings.get, _AT_WORK)) and run.holds_work():
            deciding = deciding if self._backlog.pairs else earlier.settings
            changes = "; ".join(resume.differences(earlier.settings, deciding))
            if changes and not start_over:
                raise InputError(
                    f"{run} was begun with other settings: {changes}. "
                    "Give the same again, or choose another folder with -o"
                )
            if changes:
                log.info("Starting over, since %s.", changes)
                run.clear()
        manifest = Manifest(
            docmt_version=version("docmt"),
            settings=deciding,
            writer=run.writer,
            is_tree=self._corpus.is_tree,
            formats=sorted({format_ for _, format_ in self._corpus.files}),
            targets=list(self._settings.targets),
            empty_files=self._corpus.empty_files,
            summary=Summary(documents=len(self._backlog)),
        )
        run.write_manifest(manifest)
        return manifest

    def _lap(self, name: str, at: float | None = None) -> None:
        now = at or time.time()
        self._summary.seconds[name], self._lap_began = round(now - self._lap_began, 3), now
