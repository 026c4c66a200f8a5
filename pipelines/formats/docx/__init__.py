"""Word documents: the body, and then notes, headers, comments, charts and diagrams."""

import re

from docmt.pipelines.formats import xml_files
from docmt.pipelines.formats.archive import Archive
from docmt.pipelines.formats.docx import language
from docmt.pipelines.formats.docx.runs import Runs
from docmt.pipelines.formats.docx.styles import Styles
from docmt.pipelines.formats.inline.nodes import TextNode
from docmt.pipelines.formats.inline.paragraph import Paragraph
from docmt.pipelines.formats.structured import Structure
from docmt.pipelines.formats.xml_files import Element, beside, name_of
from docmt.schemas.languages import Pair

_KINDS = (  # the ends of their content types, in the order of reading
    *("main", "footnotes", "endnotes", "header", "footer", "comments", "glossary"),
    *(
        "chart",
        "diagramData",
        "diagramDrawing",
        "numbering",
        "core-properties",
        "styles",
        "settings",
    ),
)
_DESCRIBED = {"docPr": ("descr", "title"), "cNvPr": ("descr", "title"), "shape": ("alt",)}
_DESCRIBED |= {"textpath": ("string",)}
_DESCRIBED_IN_W = {"hyperlink": "tooltip", "listItem": "displayText", "lvlText": "val"}
_DESCRIBED_IN_W |= {"tblCaption": "val", "tblDescription": "val"}


def parse(data: bytes, target: str | None = None) -> Structure:
    archive = Archive(data)
    kinds = _kinds(archive)
    if "main" not in kinds.values():
        raise ValueError("it is no Word document")
    trees = {name: xml_files.parse(archive.read(name), name) for name in kinds}
    styles = Styles(next((trees[name] for name in kinds if kinds[name] == "styles"), None))
    holders: list[Runs | TextNode] = []
    for name, tree in trees.items():
        section = None
        for element in tree.iter("{*}p"):
            if not styles.is_code(element):
                holders.append(runs := Runs(element, styles))
                is_heading = styles.is_heading(element)
                runs.paragraph.section = None if is_heading else section
                section = runs.paragraph.plain or section if is_heading else section
        holders += _nodes(tree, kinds[name])

    def write(pair: Pair) -> bytes:
        for holder in holders:
            holder.write()
        for name, tree in trees.items():
            language.update(tree, kinds[name], pair, styles)
        return archive.changed({name: xml_files.serialise(tree) for name, tree in trees.items()})

    paragraphs: list[Paragraph] = [holder.paragraph for holder in holders]
    facts = [trees[name] for name in kinds if kinds[name] == "core-properties"]
    title = facts[0].findtext("{*}title") if facts else None
    return Structure(paragraphs, write, title or None, styles.language)


def _kinds(archive: Archive) -> dict[str, str]:
    """The parts that may hold text."""
    types = xml_files.parse(archive.read("[Content_Types].xml"), "[Content_Types].xml")
    found = {}
    for entry in types.iter("{*}Override"):
        name, type_ = entry.get("PartName", "").lstrip("/"), entry.get("ContentType", "")
        kind = type_.removesuffix("+xml").rpartition(".")[2]
        is_foreign = kind == "main" and "word" not in type_
        if kind in _KINDS and name in archive.names and not is_foreign:
            found[name] = kind
    if "main" not in found.values() and "word/document.xml" in archive.names:
        found["word/document.xml"] = "main"
    return dict(sorted(found.items(), key=lambda part: _KINDS.index(part[1])))


def _nodes(tree: Element, kind: str) -> list[TextNode]:
    """Text outside paragraphs: alternative text, tips, watermarks, labels and the title."""
    nodes = []
    for element in tree.iter(*(f"{{*}}{name}" for name in (*_DESCRIBED, *_DESCRIBED_IN_W))):
        name = name_of(element)
        for attribute in _DESCRIBED.get(name) or [beside(element, _DESCRIBED_IN_W[name])]:
            said = element.get(attribute, "")
            is_a_label = name != "lvlText" or re.search(r"[^\W\d_]{3}", said)
            if said and is_a_label and not re.fullmatch(r"\S+\.\w{3,4}", said):  # a file's name
                nodes.append(TextNode(element, attribute, r"%\d" if name == "lvlText" else None))
    if kind == "chart":
        nodes += map(TextNode, tree.iterfind(".//{*}strCache/{*}pt/{*}v"))
    if kind == "core-properties":
        nodes += map(TextNode, tree.iter("{*}title", "{*}subject", "{*}description"))
    return nodes
