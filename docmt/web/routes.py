"""The routes under /v1."""

import re
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import FileResponse
from pydantic_core import from_json
from starlette.datastructures import FormData, UploadFile

from docmt.pipelines.serving.job_folder import File
from docmt.pipelines.serving.service import Service
from docmt.schemas.errors import InputError, explain
from docmt.schemas.service import Job, State, Upload
from docmt.web import openapi
from docmt.web.answers import Answer
from docmt.web.guards import limited
from docmt.web.problems import worded

MOST_FILES = 1000


def routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", responses=openapi.problems(401, 403))
    settings = service.offer.settings

    async def place() -> AsyncIterator[None]:
        with service.requests.place():
            yield

    async def find(id: str) -> Job:
        if job := service.jobs.get(id):
            return job
        raise HTTPException(
            404, f"no such job; one is kept {settings.keep_hours:g} hours after it ends"
        )

    @router.post("/translate", dependencies=[Depends(place)], **openapi.TRANSLATE)
    async def translate(request: Request, stream: bool = False) -> Response:
        """Translate one document.

        A stream is a line of JSON for each event: `start`, with the document as it was cut; a
        `segment` for each one that is finished, in any order; and `end` with the whole document,
        or `error` with a `detail`.
        """
        body = await limited(request, settings.max_body, "send it to /v1/jobs").body()
        asked = await service.requests.read(body)
        asked = replace(asked, stream=True) if stream else asked
        return Answer(service.requests, asked, service.monitor)

    @router.post("/jobs", status_code=202, **openapi.SUBMIT)
    async def submit_job(request: Request, response: Response) -> Job:
        """Translate a file, a corpus or several files, in the background."""
        with service.jobs.place():
            request = limited(request, settings.max_upload, "divide it into several jobs")
            most = int(settings.max_body * 2**20)
            async with request.form(max_files=MOST_FILES, max_fields=8, max_part_size=most) as form:
                job = await service.jobs.submit(*_read(form))
        response.headers["Location"] = f"/v1/jobs/{job.id}"
        return job

    @router.get("/jobs/{id}", responses=openapi.problems(404))
    async def get_job(job: Annotated[Job, Depends(find)]) -> Job:
        """A job's state and progress."""
        return job.model_copy(update={"error": job.error and worded(job.error)})

    @router.get("/jobs/{id}/result", response_class=FileResponse, **openapi.RESULT)
    async def get_result(
        job: Annotated[Job, Depends(find)], format: Literal["input", "jsonl"] = "input"
    ) -> Response:
        """The translation, in the upload's format, and zipped if that is several files.

        As JSONL, it has each segment's status and flags.
        """
        if job.state is not State.FINISHED:
            cause = f": {worded(job.error)}" if job.error else ""
            raise HTTPException(409, f"the job is {job.state}, and has no result{cause}")
        file = service.jobs.folder(job).result(as_jsonl=format == "jsonl")
        if not file.is_file():
            raise HTTPException(404, "the job's files have been deleted")
        return FileResponse(file, 200, _attachment(job, file), "application/octet-stream")

    @router.delete("/jobs/{id}", responses=openapi.problems(404))
    async def delete_job(job: Annotated[Job, Depends(find)]) -> Job:
        """Cancel an open job, and discard its files. One that has ended is deleted altogether."""
        await service.jobs.cancel(job)
        return job

    return router


def _attachment(job: Job, file: Path) -> dict[str, str]:
    """With a name in ASCII too, which is the only one that curl reads."""
    given = "files" if job.files[1:] else job.files[0]
    stem = Path(given.removesuffix(".gz")).stem
    name = f"{stem}.translated{''.join(file.suffixes[-1 - (file.suffix == '.gz') :])}"
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    names = f"filename=\"{plain}\"; filename*=utf-8''{quote(name)}"
    return {"Content-Disposition": f"attachment; {names}"}


def _read(form: FormData) -> tuple[list[File], Upload]:
    parts = form.getlist("file")
    files = [(part.filename or "", part.file) for part in parts if isinstance(part, UploadFile)]
    if not files or len(files) < len(parts):
        raise InputError(
            "send a multipart form with a file named `file`, as curl -F file=@a.txt does"
        )
    fields: dict[str, Any] = {name: it for name, it in form.items() if name != "file" and it}
    try:
        if options := fields.get("options"):
            fields["options"] = from_json(
                options if isinstance(options, str) else options.file.read()
            )
    except ValueError as error:
        raise InputError(f"options: not JSON: {error}") from None
    try:
        return files, Upload.model_validate(fields)
    except ValueError as error:
        raise InputError(explain(error)) from None
