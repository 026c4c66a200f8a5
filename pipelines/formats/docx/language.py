"""Tells Word a document's new language, for its spelling checker, and its direction."""

from docmt.pipelines.formats.docx.styles import Styles
from docmt.pipelines.formats.xml_files import Element, beside, name_of
from docmt.schemas.languages import Pair, direction, script, with_region

# What must follow each of these in its parent, by the schema's order.
_LATER = {
    "bidi": "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap "
    "jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr "
    "pPrChange",
    "rtl": "cs em lang eastAsianLayout specVanish oMath rPrChange",
    "lang": "eastAsianLayout specVanish oMath rPrChange",
    "bidiVisual": "tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd "
    "tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription tblPrChange",
}
_EAST_ASIAN = ("Hans", "Hant", "Jpan", "Kore")


def update(tree: Element, kind: str, pair: Pair, styles: Styles) -> None:
    tag, is_rtl = with_region(pair.target), direction(pair.target) == "rtl"
    if kind == "core-properties":
        for element in tree.iter("{*}language"):
            element.text = tag
    if "wordprocessingml" not in str(tree.tag):
        return
    for defaults in tree.iterfind("{*}docDefaults/{*}rPrDefault/{*}rPr"):
        _child(defaults, "lang")
    slot = "bidi" if is_rtl else "eastAsia" if script(pair.target) in _EAST_ASIAN else "val"
    for element in tree.iter(beside(tree, "lang"), beside(tree, "themeFontLang")):
        element.set(beside(tree, slot), tag)
    if direction(pair.source) == direction(pair.target):
        return
    for element in list(tree.iter(*(beside(tree, name) for name in ("bidi", "rtl", "bidiVisual")))):
        if (parent := element.getparent()) is not None:
            parent.remove(element)
    for paragraph in tree.iter(beside(tree, "p")) if is_rtl else ():
        if not styles.is_code(paragraph):
            _child(_facts(paragraph), "bidi")
            for run in paragraph.iter(beside(tree, "r")):
                if not styles.is_code(run) and run.find("{*}t") is not None:
                    _child(_facts(run), "rtl")
    for table in tree.iter(beside(tree, "tbl")) if is_rtl else ():
        _child(_facts(table), "bidiVisual")


def _facts(element: Element) -> Element:
    """Its `pPr`, `rPr` or `tblPr`."""
    if (found := element.find(f"{element.tag!s}Pr")) is None:
        element.insert(0, found := element.makeelement(f"{element.tag!s}Pr"))
    return found


def _child(parent: Element, name: str) -> None:
    if parent.find(beside(parent, name)) is None:
        later = (at for at, child in enumerate(parent) if name_of(child) in _LATER[name].split())
        parent.insert(next(later, len(parent)), parent.makeelement(beside(parent, name)))
