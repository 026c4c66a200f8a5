"""The tags that stand for a file's inline markup in a segment.

`<g1>…</g1>` is a pair, such as a link. `<x2/>` is read as a word, such as code. `<m3/>` is a mark
that is no part of the sentence, such as a footnote's. Each comes once, and marks keep their order.
"""

import re
from collections.abc import Mapping, Sequence

import regex

from docmt.actors.language.scripts import UNSPACED
from docmt.schemas.document import Markup

TAG = re.compile(r"(</?g\d{1,9}>|<[xm]\d{1,9}/>)")
_LOOSE = re.compile(r"</?g\d{1,9}>|<m\d{1,9}/>")
_WORD = re.compile(r"\w")
_SPACED_LETTER = regex.compile(rf"[^\W{UNSPACED}]")

_Shape = tuple[dict[str, str], list[str], set[str]]


def closing(tag: str) -> str:
    return f"</{tag[1:]}"


def loosened(text: str) -> str:
    """Without the tags that word alignment can put back."""
    return _LOOSE.sub("", text).strip()


def set_apart(text: str) -> str:
    """With spaces inside its pairs, except within a word. `tidied` takes them out again."""
    text = re.sub(r"(?<!\w)(<g\d+>)(?=\w)", r"\1 ", text)
    return re.sub(r"(?<=\w)(</g\d+>|<m\d+/>)(?!\w)", r" \1", text)


def readable(text: str, markup: Sequence[Markup] | None) -> str:
    """As plain text, in which code and the like are written out."""
    originals = {each.tag: each.original for each in markup or () if each.tag.startswith("<x")}
    return TAG.sub(lambda tag: originals.get(tag[0], ""), text) if markup else text


def renamed(text: str, names: Mapping[str, str]) -> str:
    return TAG.sub(lambda tag: names.get(tag[0], tag[0]), text)


def _shape(text: str) -> _Shape | None:
    """The pair that each tag lies in, the marks, and the pairs with words. None if unbalanced."""
    parents: dict[str, str] = {}
    marks, worded, open_ = [], set(), [""]
    for number, part in enumerate(TAG.split(text)):
        if number % 2 == 0:
            if _WORD.search(part):
                worded.update(open_[1:])
        elif part.startswith("</"):
            if part != closing(open_.pop()):
                return None
        elif part in parents:
            return None
        else:
            parents[part] = open_[-1]
            if part.startswith("<g"):
                open_.append(part)
            elif part.startswith("<m"):
                marks.append(part)
    return None if open_[1:] else (parents, marks, worded)


def are_sound(source: str, translation: str) -> bool:
    """The translation's tags can be written as the source's markup."""
    return _shape(source) in (None, _shape(translation))


def are_balanced(text: str) -> bool:
    return _shape(text) is not None


def tidied(source: str, translation: str) -> str:
    """Spaced around its tags as the source is. Models take a tag for a word, and set it apart."""
    theirs = TAG.split(source)
    around = {theirs[at]: (theirs[at - 1], theirs[at + 1]) for at in range(1, len(theirs), 2)}
    parts = TAG.split(translation)
    for at in range(1, len(parts), 2):
        before, tag, after = parts[at - 1 : at + 2]
        was_before, was_after = around.get(tag, (" ", " "))
        if tag.startswith("<g"):
            if after[:1] == " " != was_after[:1]:
                before, after = before.rstrip(" ") + " ", after.lstrip(" ")
        elif before[-1:] == " " != was_before[-1:] and not tag.startswith("<x"):
            before, after = before.rstrip(" "), " " + after.lstrip(" ")
        if after[:2] == f" {was_after[:1]}" and was_after[:1] in tuple(".,)"):
            after = after[1:]
        if was_before[-1:] == " " and _SPACED_LETTER.match(before[-1:]) and tag[1] in "gx":
            before += " "
        if was_after[:1] == " " and _SPACED_LETTER.match(after[:1]) and tag[1] in "/x":
            after = f" {after}"
        parts[at - 1], parts[at + 1] = before, after
    return "".join(parts).strip(" ")
