"""What a Word document's styles say of its paragraphs and runs."""

import re

from docmt.pipelines.formats.xml_files import Element, beside

_CODE = re.compile(r"(?i)\bcode\b|verbatim|preformatted|source ?(text|code)|teletype|keyboard|Tok$")
_HEADING = re.compile(r"(?i)heading \d|title")


def value(parent: Element | None, name: str) -> str | None:
    """The `val` of a child."""
    child = None if parent is None else parent.find(beside(parent, name))
    return None if child is None else child.get(beside(child, "val"))


class Styles:
    """They are known by their names, which unlike their ids are English in any Word."""

    def __init__(self, tree: Element | None) -> None:
        styles = [] if tree is None else list(tree.iter("{*}style"))
        ids = {style: style.get(beside(style, "styleId")) for style in styles}
        names = {style: value(style, "name") or "" for style in styles}
        self._code = {ids[style] for style in styles if _CODE.search(names[style])}
        self._headings = {
            ids[style]
            for style in styles
            if _HEADING.fullmatch(names[style]) or _has_a_level(style.find("{*}pPr"))
        }
        defaults = None if tree is None else tree.find("{*}docDefaults/{*}rPrDefault/{*}rPr")
        self.language = value(defaults, "lang")

    def is_code(self, element: Element) -> bool:
        """Of a paragraph or a run."""
        facts = element.find(f"{element.tag!s}Pr") if self._code else None
        style = value(facts, "pStyle") or value(facts, "rStyle")
        return style is not None and style in self._code

    def is_heading(self, paragraph: Element) -> bool:
        facts = paragraph.find("{*}pPr")
        return _has_a_level(facts) or (value(facts, "pStyle") or "") in self._headings


def _has_a_level(facts: Element | None) -> bool:
    return value(facts, "outlineLvl") not in (None, "9")
