"""A server's jobs, from upload to expiry. Each is on disk before it is acknowledged."""

import asyncio
import logging
import re
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import tenacity

from docmt.pipelines.formats import FORMATS
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.serving.job_folder import File, JobFolder
from docmt.pipelines.serving.monitor import Monitor
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.storage import Location
from docmt.schemas.errors import Busy, DocmtError, EngineError, InputError
from docmt.schemas.languages import Pair
from docmt.schemas.run import Summary
from docmt.schemas.service import Job, State, Upload
from docmt.schemas.usage import Usage

log = logging.getLogger(__name__)

Launch = Callable[[JobFolder], Awaitable[Summary | DocmtError]]
"""`run_job`, somewhere else."""

AT_ONCE = 4
_ID = re.compile("[0-9a-f]{32}")
_ENGINE_TRIES = 12  # with the back-off, half an hour


class Jobs:
    def __init__(self, offer: Offer, launch: Launch, monitor: Monitor) -> None:
        self._offer, self._launch, self._monitor = offer, launch, monitor
        self._root = Path(offer.settings.jobs)
        self._jobs: dict[str, Job] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._turns = asyncio.Semaphore(AT_ONCE)
        self._arriving = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Goes on with the jobs that the last server left open, and leaves its own to the next."""
        with Location.of(self._root).locked():
            for job in sorted(self._found(), key=lambda job: job.created):
                self._take(job)
            try:
                yield
            finally:
                for task in (tasks := list(self._tasks.values())):
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    def _found(self) -> Iterator[Job]:
        for folder in (JobFolder(p) for p in self._root.iterdir() if _ID.fullmatch(p.name)):
            try:
                job = folder.read_job()
            except FileNotFoundError:
                if (folder.path / "input").exists():
                    folder.delete()
            except (OSError, ValueError):
                log.warning("%s/job.json is damaged, so that job is left out.", folder.path)
            else:
                if job.state is State.CANCELLED:
                    folder.empty()
                yield job

    def _take(self, job: Job) -> None:
        self._jobs[job.id] = job
        if job.is_open:
            job.state = State.QUEUED
            self._tasks[job.id] = task = asyncio.create_task(self._see_through(job))
            task.add_done_callback(lambda _: self._tasks.pop(job.id))

    def folder(self, job: Job) -> JobFolder:
        return JobFolder(self._root / job.id)

    def get(self, id_: str) -> Job | None:
        return self._jobs.get(id_)

    def counts(self) -> Counter[State]:
        return Counter(job.state for job in self._jobs.values())

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held while a job is being uploaded."""
        open_ = sum(self._jobs[id_].is_open for id_ in self._tasks if id_ in self._jobs)
        if open_ + self._arriving >= (most := self._offer.settings.max_jobs):
            raise Busy(f"{most} jobs are open, the most that this server takes; try again later")
        self._arriving += 1
        try:
            yield
        finally:
            self._arriving -= 1

    async def submit(self, files: Sequence[File], upload: Upload) -> Job:
        job = Job(id=secrets.token_hex(16), files=[], created=datetime.now(UTC))
        await asyncio.to_thread(self._store, job, files, upload)
        self._take(job)
        return job

    def _store(self, job: Job, files: Sequence[File], upload: Upload) -> None:
        """Refuses at once what can be refused without reading the files through."""
        folder, settings = self.folder(job), self._offer.settings.changed(**upload.given())
        usual = settings.usual_pair or Pair("", "")
        source = settings.source_lang or usual.source
        targets = settings.targets or [settings.target_lang or usual.target]
        try:
            job.files = folder.fill(files, upload)
            formats = [FORMATS[name] for _, name in Corpus([folder.input(job)], settings).files]
            if not (all(targets) or all(own.names_target for own in formats)):
                raise InputError("the target language is not named; give --to")
            if upload.source_lang and upload.target_lang:
                self._offer.check(settings, [Pair(source, to) for to in targets if to != source])
            else:  # the documents may name their own
                self._offer.check(self._offer.settings.changed(**_but_terms(upload)), [])
            folder.write_job(job)
        except BaseException as error:
            folder.delete()
            if isinstance(error, DocmtError):
                raise type(error)(folder.without_paths(str(error))) from None
            raise

    async def _see_through(self, job: Job) -> None:
        folder = self.folder(job)
        try:
            async with self._turns:
                summary: Summary = await tenacity.AsyncRetrying(
                    retry=tenacity.retry_if_exception_type(EngineError),
                    stop=tenacity.stop_after_attempt(_ENGINE_TRIES),
                    wait=tenacity.wait_exponential(2, max=400),
                    reraise=True,
                )(self._attempt, job)
        except Exception as error:
            if not isinstance(error, DocmtError):
                log.exception("Job %s has failed.", job.id)
            if job.is_open:
                job.error = folder.without_paths(str(error)) or type(error).__name__
                self._end(job, State.FAILED)
        else:
            if job.is_open:
                self._sum_up(job, summary)
        if job.state is State.CANCELLED:
            await asyncio.to_thread(folder.empty)

    async def _attempt(self, job: Job) -> Summary:
        folder, counted = self.folder(job), Usage()
        if not job.is_open:
            raise DocmtError("the job was cancelled")
        folder.forget_attempt()
        job.state = State.RUNNING
        work = asyncio.ensure_future(self._launch(folder))
        try:
            while not work.done():
                await asyncio.wait([work], timeout=0.5)
                if (attempt := folder.read_attempt()) and job.is_open:
                    if attempt.usage.requests >= counted.requests:  # else its process restarted
                        self._monitor.spend(attempt.usage - counted)
                    counted = attempt.usage
                    if attempt.left > (job.total or 0):
                        job.total = attempt.left
                        folder.write_job(job)
                    total = job.total or 0
                    job.done = min(total, total - attempt.left + counted.segments)
                    job.error = None if counted.segments else job.error
        finally:
            work.cancel()
            await asyncio.wait([work])
        if isinstance(result := work.result(), DocmtError):
            if job.is_open:  # it may wait for another attempt
                job.state, job.error = State.QUEUED, folder.without_paths(str(result))
            raise result
        return result

    def _sum_up(self, job: Job, summary: Summary) -> None:
        job.done = job.total = job.total or 0
        job.documents, job.segments, job.flags = summary.documents, summary.segments, summary.flags
        job.unreadable_rows, job.skipped, job.error = summary.unreadable_rows, summary.skipped, None
        job.problems = [*map(self.folder(job).without_paths, summary.problems)]
        self._monitor.segments.update(summary.segments)
        self._end(job, State.FINISHED)

    def _end(self, job: Job, state: State) -> None:
        keep = timedelta(hours=self._offer.settings.keep_hours)
        job.state, job.expires = state, datetime.now(UTC) + keep
        log.info("Job %s: %s.", job.id, state)
        try:
            self.folder(job).write_job(job)
        except DocmtError as error:  # the disk is full, so the next server would go on with it
            log.warning("%s", error)
            if state is State.CANCELLED:
                self.folder(job).delete()

    async def cancel(self, job: Job) -> None:
        """An open job keeps only its state. One that has ended is deleted."""
        if not job.is_open:
            await self._delete(job)
            return
        queued = job.state is State.QUEUED
        self._end(job, State.CANCELLED)  # a running attempt reads this, and stops
        if queued:
            self._tasks[job.id].cancel()
            await asyncio.to_thread(self.folder(job).empty)

    async def expire(self) -> None:
        now = datetime.now(UTC)
        for job in [job for job in self._jobs.values() if job.expires and job.expires < now]:
            await self._delete(job)

    async def _delete(self, job: Job) -> None:
        self._jobs.pop(job.id, None)
        if task := self._tasks.get(job.id):
            await asyncio.wait([task])
        await asyncio.to_thread(self.folder(job).delete)


def _but_terms(upload: Upload) -> dict[str, object]:
    return {name: value for name, value in upload.given().items() if name != "glossary"}
