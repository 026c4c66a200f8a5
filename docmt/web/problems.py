"""Errors as HTTP responses."""

import re

from fastapi.responses import JSONResponse

from docmt.schemas.errors import Busy, DocmtError, InputError, TooLarge
from docmt.schemas.service import Options, Upload

_STATUSES = {TooLarge: 413, InputError: 422, Busy: 429}
_FIELDS = {
    "from": "source_lang",
    "to": "target_lang",
    **{name: name for name in (*Options.model_fields, *Upload.model_fields)},
    "encoding": "the form's field `encoding`",
}
_OPTION = re.compile(rf"(?<![\w-])--({'|'.join(_FIELDS)})(?![\w-])")
_SERVERS_OWN = re.compile(r";[^;]{0,200}--(?:format|model|documents)\b[^;]*| \(see --\w+\)")


def worded(message: str) -> str:
    """With options by their names in a request, and without advice that a client cannot take."""
    message = _OPTION.sub(lambda option: _FIELDS[option[1]], message)
    return _SERVERS_OWN.sub("", message).replace("a valid tuple", "a list")


def problem(error: Exception) -> JSONResponse:
    if isinstance(error, OSError):  # its message has the server's paths
        error = DocmtError(f"the server's disk cannot be used: {error.strerror}")
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    headers = {"Retry-After": "1"} if status in (429, 503) else {}
    return JSONResponse({"detail": worded(str(error))}, status, headers)
