"""What FastAPI cannot see of the routes, which read their own bodies so as to limit them."""

from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from docmt.schemas.document import Document
from docmt.schemas.service import Options, Problem, SegmentEvent, Translate, Upload
from docmt.web.answers import NDJSON

_REF = "#/components/schemas/{model}"
_MEANINGS = {
    400: "The form cannot be read.",
    401: "The key is missing or wrong.",
    403: "The server has no key, and the request is not from localhost.",
    404: "There is no such job, or it has expired.",
    408: "The body stopped arriving.",
    409: "The job has not finished.",
    413: "It is past a limit of size.",
    422: "It cannot be translated as it stands.",
    429: "The server has as much work as it takes.",
    503: "The engine or the disk is not available.",
}


def problems(*codes: int) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": Problem, "description": _MEANINGS[code]} for code in codes}


def _schema(model: type) -> dict[str, str]:
    return {"$ref": _REF.format(model=model.__name__)}


def _body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


_BINARY = {"type": "string", "format": "binary"}
_FORM = {
    "type": "object",
    "description": Upload.__doc__,
    "required": ["file"],
    "properties": {
        "file": {"type": "array", "items": _BINARY, "minItems": 1},
        "source_lang": {"type": "string", "examples": ["en"]},
        "target_lang": {"type": "string", "examples": ["de"]},
        "encoding": {"type": "string", "examples": ["utf-8"]},
        "options": _schema(Options),
    },
}
_TRANSLATED = {
    "description": "The document, in which each segment has a status.",
    "content": {"application/json": {"schema": _schema(Document)}, NDJSON: {}},
}
TRANSLATE: dict[str, Any] = {
    "openapi_extra": _body("application/json", _schema(Translate)),
    "responses": {200: _TRANSLATED} | problems(408, 413, 422, 429, 503),
}
SUBMIT: dict[str, Any] = {
    "openapi_extra": _body("multipart/form-data", _FORM),
    "responses": problems(400, 408, 413, 422, 429, 503),
}
RESULT: dict[str, Any] = {
    "responses": {200: {"content": {"application/octet-stream": {"schema": _BINARY}}}}
    | problems(404, 409, 422)
}


def complete(app: FastAPI) -> None:
    models = (Translate, Document, SegmentEvent)
    _, found = models_json_schema([(model, "validation") for model in models], ref_template=_REF)
    app.openapi()["components"]["schemas"] |= found["$defs"]
