"""Packs systems and their scores into the page. The browser unpacks and draws them."""

import base64
import gzip
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import regex
from jinja2 import Environment
from pydantic_core import to_json
from rapidfuzz.distance import Levenshtein

from docmt.actors.language.scripts import UNSPACED
from docmt.actors.metrics.sample import Sample
from docmt.pipelines.evaluation.systems import Systems
from docmt.pipelines.storage import Location
from docmt.schemas.document import Edit
from docmt.schemas.errors import InputError
from docmt.schemas.scores import Score

_LARGEST = 500_000_000  # bytes of JSON; Chromium's strings end at 512 MiB
_WORD_OR_GAP = regex.compile(rf"(?V1)[\w--[{UNSPACED}]]+|\W|\w")
_SCRIPTS = ("elements.js", "scores.js", "documents.js", "terms.js", "main.js")


@dataclass
class Term:
    """A term that a system translates in several ways in one document."""

    document: int
    system: int
    term: str
    renderings: dict[str, list[int]]
    """The segments that have each, the commonest first."""


@dataclass
class Page:
    title: str
    systems: Systems
    scores: Sequence[Score]
    made_by: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The settings of the systems that docmt made."""
    terms: Sequence[Term] = ()
    searched: int = 0
    """The number of documents in which terms were sought."""

    def write(self, place: Location) -> None:
        data = to_json(self._data(), inf_nan_mode="null")
        if len(data) > _LARGEST:
            raise InputError(
                f"a browser cannot open {len(data) >> 20:,} MiB of text; report on fewer systems"
            )
        own = files(__package__)
        script = "\n".join((own / name).read_text("utf-8") for name in _SCRIPTS)
        template = Environment(autoescape=True).from_string((own / "page.html").read_text("utf-8"))
        page = template.render(
            title=self.title,
            version=version("docmt"),
            style=(own / "page.css").read_text("utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=base64.b64encode(gzip.compress(data, 4, mtime=0)).decode(),
        )
        with place.create() as file:
            file.write(page.encode())

    def _data(self) -> dict[str, Any]:
        shown = ("model", "strategy", "scorer", "context_side")
        made_by = {n: {key: own.get(key) for key in shown} for n, own in self.made_by.items()}
        return {
            "systems": [{"name": name} | made_by.get(name, {}) for name in self.systems],
            "scores": self.scores,
            "documents": [_document(each) for each in zip(*self.systems.values(), strict=True)],
            "terms": self.terms,
            "searched": self.searched,
        }


def _document(versions: Sequence[Sample]) -> dict[str, Any]:
    shared = ("name", "domain", "pair", "sources", "references")
    own = ("hypotheses", "statuses", "flags", "contexts", "covers")
    return {name: getattr(versions[0], name) for name in shared} | {
        "versions": [
            {name: getattr(version, name) for name in own}
            | {"edits": {n: [*map(_edit, edits)] for n, edits in version.edits.items()}}
            for version in versions
        ]
    }


def _edit(edit: Edit) -> dict[str, Any]:
    """Its diff has, word by word, a text that stays and then one that goes and one that comes."""
    before, after = (_WORD_OR_GAP.findall(text) for text in (edit.before, edit.after))
    diff = [["", "", ""]]
    for tag, a, b, c, d in Levenshtein.opcodes(before, after).as_list():
        old, new, last = "".join(before[a:b]), "".join(after[c:d]), diff[-1]
        if tag != "equal" or (old.isspace() and any(last[1:])):
            last[1:] = last[1] + old, last[2] + new
        else:
            diff.append([old, "", ""])
    return {"rule": edit.rule, "why": edit.why, "diff": diff}
