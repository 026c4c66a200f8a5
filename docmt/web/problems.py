"""Errors as HTTP responses."""

import re

from fastapi.responses import JSONResponse

from docmt.schemas.errors import Busy, InputError, TooLarge
from docmt.schemas.service import Options, Upload

_STATUSES = {TooLarge: 413, InputError: 422, Busy: 429}
_FIELDS = {
    "from": "source_lang",
    "to": "target_lang",
    **{name: name for name in (*Options.model_fields, *Upload.model_fields)},
}
_OPTION = re.compile(rf"(?<![\w-])--({'|'.join(_FIELDS)})(?![\w-])")


def worded(message: str) -> str:
    """The command line's options by their names in a request."""
    return _OPTION.sub(lambda option: _FIELDS[option[1]], message)


def problem(error: Exception) -> JSONResponse:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    headers = {"Retry-After": "1"} if status in (429, 503) else {}
    return JSONResponse({"detail": worded(str(error))}, status, headers)
