"""Checks and repairs for what a chat model adds around a translation, or says in its place."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

import regex

from docmt.actors.language.passage import Passage
from docmt.actors.language.protection import CONTROL_TOKEN
from docmt.actors.translator.checks.candidate import Candidate, lines
from docmt.schemas.languages import base, english_name

_PHRASES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
_CONTROL = regex.compile(CONTROL_TOKEN)
_CONTROL_AT_END = regex.compile(rf"(?r)(?:\s*(?:{CONTROL_TOKEN}))+\Z")
_FENCED = re.compile(r"```[\w-]*\n(.*)\n```", re.DOTALL)
_QUOTES = "\"“”„«»「」『』'‘’‚"
_QUOTED = re.compile(rf"[{_QUOTES}]([^{_QUOTES[:-4]}]+)[{_QUOTES}]")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_QUESTION_MARKS = "?？؟;;՞፧¿"  # Greek asks with a semicolon
_ASKS_WITHOUT_MARK = {"ja", "th", "lo", "km", "my", "bo"}


@lru_cache(maxsize=1024)
def _phrases(languages: tuple[str, ...], *kinds: str) -> re.Pattern[str]:
    """Models fall back on English, whatever the languages."""
    tables = [_PHRASES.get(code, {}) for code in {"en", *map(base, languages)}]
    found = (table[kind] for table in tables for kind in kinds if kind in table)
    return re.compile("|".join(found), re.IGNORECASE)


def _says(kind: str, text: str, source: Passage) -> bool:
    """The text has such a phrase, and the source gives no cause for it."""
    if not (found := _phrases(source.pair, kind).search(text)):
        return False
    if base(source.pair.source) not in _PHRASES:  # we cannot tell, unless the phrase is English
        return base(source.pair.target) != "en" and bool(_phrases((), kind).fullmatch(found[0]))
    return not _phrases(source.pair, kind, f"{kind}_cause").search(source.text)


def without_thoughts(text: str, source: Passage) -> str:
    return text if "</think>" in source.text else text.rpartition("</think>")[2]


def without_control_tokens(text: str, source: Passage) -> str:
    return text if _CONTROL.search(source.text) else _CONTROL_AT_END.sub("", text)


def without_preamble(text: str, source: Passage) -> str:
    """Drop a first line such as "Here is the translation:", or the prompt's own label."""
    first, _, rest = text.partition("\n")
    extra_line = len(lines(text)) > len(lines(source.text))
    if extra_line and first.rstrip(" *").endswith((":", "：")):
        announces = _phrases(source.pair, "translating")
        if announces.search(first) and not announces.search(source.text):
            return rest
    label = english_name(source.pair.target) + ":"
    return text if ":" in source.text else text.removeprefix(label)


def without_note(text: str, source: Passage) -> str:
    """Drop a last paragraph such as "Note: ...", if the source has no place for it."""
    body, _, last = text.rpartition("\n\n")
    heading = re.match(r"[(（*\s]*([^:：*]{1,20})\**\s?[:：]", last)
    if not heading or len(lines(body)) < len(lines(source.text)):
        return text
    note = _phrases(source.pair, "note")
    from_source = re.search(rf"\b(?:{note.pattern})\s?[:：]", source.text, re.IGNORECASE)
    return body if note.fullmatch(heading[1].strip()) and not from_source else text


def unwrapped(text: str, source: Passage) -> str:
    """Drop a code fence, bold type or quotation marks around the whole reply."""
    if "```" not in source.text and (found := _FENCED.fullmatch(text)):
        text = found[1].strip()
    if "*" not in source.text and (found := _BOLD.fullmatch(text)):
        text = found[1].strip()
    spoken = source.text[0] in _QUOTES + "-–—《" or source.text.rstrip(".,!?")[-1:] in _QUOTES
    found = None if spoken else _QUOTED.fullmatch(text)
    return found[1] if found else text


def new_line_break(reply: Candidate) -> bool:
    return len(lines(reply.text)) > len(lines(reply.source.text))


def stray_syntax(reply: Candidate) -> bool:
    backticks = "`" in reply.text and "`" not in reply.source.text
    return backticks or any(t not in reply.source.text for t in _CONTROL.findall(reply.text))


def talks_of_translating(reply: Candidate) -> bool:
    return _says("translating", reply.prose, reply.source)


def refuses(reply: Candidate) -> bool:
    return _says("refusing", reply.prose, reply.source)


def question_lost(reply: Candidate) -> bool:
    """The source is one question, and the reply is none."""
    source = reply.source
    if source.text[-1] not in "?？؟" or base(source.pair.target) in _ASKS_WITHOUT_MARK:
        return False
    asks = any(mark in reply.text for mark in _QUESTION_MARKS)
    return not asks and len(source.sentences()) == 1


def answers(reply: Candidate) -> bool:
    """Translators do turn rhetorical questions into statements, but hardly those that ask what."""
    source = reply.source
    return question_lost(reply) and bool(_phrases(source.pair, "asking").match(source.text))
