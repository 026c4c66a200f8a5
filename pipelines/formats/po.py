"""gettext catalogues. Only `msgstr`, the flags and the header's language are written anew."""

import gettext
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from docmt.pipelines.formats.inline.paragraph import Paragraph, Part
from docmt.pipelines.formats.inline.pieces import Kind, Piece, lines
from docmt.pipelines.formats.inline.splice import Splice
from docmt.pipelines.formats.structured import Structure, as_declared
from docmt.schemas.languages import Pair, base, is_language

_CHARSET = r"Content-Type:[^\n]{0,40}?charset=([\w-]+)"
_ENTRY = re.compile(
    r"(?m)^(?P<comments>(?:^#(?!~).*\n(?:\s*\n(?=[#m]))?)*+)"
    r'(?P<source>^[ \t]*msg(?:ctxt|id)\b.*\n(?:\s*(?:"|msgid).*\n)*+)\s*'
    r'(?P<target>^[ \t]*msgstr[^\r\n]*(?:\s*\n[ \t]*(?:"|msgstr)[^\r\n]*)*+)'
    r"|(?:^#(?!~).*\n)++"
)
_DIRECTIVES = {
    "printf": r"%(?:\d+\$|\([^()]*\))?[-+ #0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh?|ll?|[Lqjzt])?"
    r"(?:[A-Za-z%]|<PRI\w+>)",
    "brace": r"\{\{|\}\}|\{[^{}]*\}",
    "qt": r"%L?\d\d?|%n",
    "sh": r"\$\{\w+\}|\$\w+",
}
_FAMILIES = {
    **dict.fromkeys(["python-brace", "perl-brace", "java", "csharp", "c++", "rust"], "brace"),
    **dict.fromkeys(["qt", "qt-plural", "kde"], "qt"),
    "sh": "sh",
}
_CODE = r"(?<![^\s\[|])--?[A-Za-z][\w-]*|\$[A-Z_]{2,}\b|:\w+:`[^`\n]+`"  # options, variables, roles
_IN_TURN = re.compile(r"%(?![%(]|\d+\$)")
_NOTE = "# docmt: "

decode = as_declared(re.compile(_CHARSET.encode()))


@dataclass
class _Message:
    entry: polib.POEntry
    place: re.Match[str]
    forms: list[Paragraph]


def _family(entry: polib.POEntry) -> str | None:
    kinds = [flag.removesuffix("-format") for flag in entry.flags if flag.endswith("-format")]
    kinds = [kind for kind in kinds if not kind.startswith("no-")]
    return _FAMILIES.get(kinds[0], "printf") if kinds else None


def _pieces(message: str, family: str | None) -> Iterator[Piece]:
    return lines(message, "|".join([_DIRECTIVES[family], _CODE] if family else [_CODE]), " {3,}")


@cache
def _plurals(rule: str) -> list[list[int]]:
    """For each form, some numbers that take it."""
    found = re.search(r"nplurals\s*=\s*([1-6])\s*;\s*plural\s*=([^;]+)", rule)
    if not found:
        raise ValueError(f"its Plural-Forms cannot be read: {rule}")
    form = gettext.c2py(found[2])
    numbers = [*range(1, 201), 0, 1_000_000]
    try:
        return [[n for n in numbers if form(n) == own] or [2] for own in range(int(found[1]))]
    except ZeroDivisionError:
        raise ValueError("its Plural-Forms divides by zero") from None


def _rule(catalogue: polib.POFile, target: str | None) -> str:
    own, language = (catalogue.metadata.get(name, "") for name in ("Plural-Forms", "Language"))
    is_the_same = is_language(language) and (
        not target or base(language.replace("_", "-")) == base(target)
    )
    if is_the_same and re.search(r"nplurals\s*=\s*\d", own):
        return own
    for name in (target or language or "en").replace("-", "_"), base(target or "en"):
        try:
            return str(get_plural(name).plural_forms)
        except (UnknownLocaleError, ValueError):
            continue
    return str(get_plural("en").plural_forms)


def _forms(entry: polib.POEntry, numbers: list[list[int]], part: Part) -> list[Paragraph]:
    family, forms = _family(entry), []
    note = " ".join(filter(None, [entry.msgctxt, entry.comment, entry.tcomment]))
    note = " ".join(re.sub(r"(?m)^docmt: .*|(?i:^translators?:)", "", note).split())
    for form, [number, *others] in enumerate(numbers if entry.msgid_plural else [[1]]):
        # In Russian, the form for 1 is also that for 21, so it must have the number.
        lacks_it = any(others) and entry.msgid.count("%") < entry.msgid_plural.count("%")
        is_plural = entry.msgid_plural and (number != 1 or len(numbers) == 1 or lacks_it)
        source = entry.msgid_plural if is_plural else entry.msgid
        given = entry.msgstr_plural.get(form) if entry.msgid_plural else entry.msgstr
        approved = [*_pieces(given, family)] if given and not entry.fuzzy else None
        hint = f" The number may be {number}." if entry.msgid_plural and numbers[2:] else ""
        own = [*_pieces(source, family)]
        forms.append(Paragraph(own, None, (note + hint).strip() or None, approved, part))
    return forms


def _message(paragraph: Paragraph, entry: polib.POEntry) -> tuple[str, bool]:
    """And whether its arguments had to be put back into their order, against the sense."""
    own, family = paragraph.result(), _family(entry)
    in_turn = [p.raw for p in own if p.kind is Kind.ATOM and _IN_TURN.match(p.text)]
    is_moved = family == "printf" and in_turn != sorted(in_turn)
    can_number = {"c-format", "php-format"} & {*entry.flags} and "*" not in str(in_turn)
    in_order, parts = iter(sorted(in_turn)), []
    for piece in own:
        if is_moved and piece.kind is Kind.ATOM and piece.raw in in_turn:
            numbered = f"%{sorted(in_turn).index(piece.raw) + 1}${piece.text[1:]}"
            parts.append(numbered if can_number else next(in_order)[1])
        elif piece.kind is Kind.TEXT and family in ("printf", "brace"):
            parts.append(re.sub("%" if family == "printf" else "[{}]", r"\g<0>\g<0>", piece.text))
        else:
            parts.append(piece.raw if isinstance(piece.raw, str) else piece.text)
    return "".join(parts), is_moved and not can_number


def _field(name: str, value: str, newline: str) -> str:
    quoted = [f'"{polib.escape(line)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", value)]
    return f"{name} " + newline.join(quoted if len(quoted) == 1 else ['""', *quoted])


class _Catalogue(Splice):
    def __init__(self, source: str, target: str | None) -> None:
        super().__init__(source)
        self._newline = "\r\n" if "\r\n" in source else "\n"
        self._preface = ""
        try:  # polib would open a text that is the name of a file
            self._file = polib.pofile(f"\n{source.lstrip(chr(0xFEFF))}\n", encoding="utf-8")
        except OSError as error:
            found = re.search(r"\(line (\d+)\)", str(error))
            raise ValueError(f"line {int(found[1]) - 1 if found else 1} is not gettext's") from None
        hidden = source.replace("\ufeff", "\n", 1) if source.startswith("\ufeff") else source
        places = [place for place in _ENTRY.finditer(hidden) if place["target"]]
        self._header = next((p for p in places[:1] if p["source"].split() == ["msgid", '""']), None)
        entries, places = [e for e in self._file if not e.obsolete], places[bool(self._header) :]
        if len(entries) != len(places):
            raise ValueError("not every msgid has its msgstr; msgfmt names the line")
        self._rule = _rule(self._file, target)
        language = self._file.metadata.get("Language", "")
        part = Part(target_lang=language if is_language(language) else None)
        self.messages = [
            _Message(entry, place, _forms(entry, _plurals(self._rule), part))
            for entry, place in zip(entries, places, strict=True)
            if entry.msgid not in ("translator-credits", "translator_credits")
        ]

    def write(self, pair: Pair) -> bytes:
        self._write_header(pair)
        for message in self.messages:
            forms = message.forms
            is_kept = all(form.approved and not form.is_changed for form in forms)
            if not is_kept:
                self._write(message)
        written = self.read()
        return (self._preface + written.lstrip("\ufeff") if self._preface else written).encode()

    def _write(self, message: _Message) -> None:
        entry, place, newline = message.entry, message.place, self._newline
        flags = list(dict.fromkeys(flag for form in message.forms for flag in form.flags))
        if any(form.has_failed for form in message.forms):  # what it had stays
            is_fuzzy = entry.fuzzy
        else:
            fields = []
            for number, form in enumerate(message.forms):
                value, is_forced = _message(form, entry)
                if form.approved and not form.is_changed:
                    value = entry.msgstr_plural[number]
                flags += ["check the order of the placeholders"] * is_forced
                name = f"msgstr[{number}]" if entry.msgid_plural else "msgstr"
                fields.append(_field(name, value, newline))
            self.replace(*place.span("target"), newline.join(fields))
            is_fuzzy = bool(flags)
        if flags or entry.fuzzy or _NOTE in place["comments"]:
            dropped = (_NOTE, "#,", *([] if is_fuzzy else ["#|"]))
            kept = [c for c in place["comments"].splitlines() if not c.startswith(dropped)]
            marks = ["fuzzy"] * is_fuzzy + [flag for flag in entry.flags if flag != "fuzzy"]
            comments = [_NOTE + " ".join(flag.split()) for flag in flags] + [*filter(None, kept)]
            at = next((n for n, line in enumerate(comments) if line[:2] == "#|"), len(comments))
            comments[at:at] = [f"#, {', '.join(marks)}"] * bool(marks)
            self.replace(*place.span("comments"), "".join(line + newline for line in comments))

    def _write_header(self, pair: Pair) -> None:
        old = self._file.metadata
        language = old.get("Language", "")
        is_named = is_language(language) and base(language.replace("_", "-")) == base(pair.target)
        new = {"Language": language if is_named else pair.target.replace("-", "_")}
        if "utf-8" not in old.get("Content-Type", "").lower():
            new["Content-Type"] = "text/plain; charset=UTF-8"
        if "Plural-Forms" in old or any(each.entry.msgid_plural for each in self.messages):
            new["Plural-Forms"] = self._rule
        if old | new == old:
            return
        value = "".join(f"{name}: {it}\n" for name, it in (old | new).items())
        field = _field("msgstr", value, self._newline)
        if self._header:
            self.replace(*self._header.span("target"), field)
        else:
            self._preface = f'msgid ""{self._newline}{field}{self._newline * 2}'


def parse(data: bytes, target: str | None) -> Structure:
    catalogue = _Catalogue(data.decode(), target)
    return Structure([form for each in catalogue.messages for form in each.forms], catalogue.write)
