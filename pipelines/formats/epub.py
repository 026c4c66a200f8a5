"""EPUB 2 and 3. A book is one document: its chapters in reading order, and then its contents."""

import posixpath
from urllib.parse import unquote

from docmt.pipelines.formats import html, xml_files
from docmt.pipelines.formats.archive import Archive
from docmt.pipelines.formats.inline.nodes import TextNode
from docmt.pipelines.formats.structured import Structure
from docmt.pipelines.formats.xml_files import XML, Element
from docmt.schemas.languages import Pair, direction

_PAGES = ("application/xhtml+xml", "text/html", "image/svg+xml")
_CONTENTS = "application/x-dtbncx+xml"
_ENCRYPTION = "META-INF/encryption.xml"


def parse(data: bytes, target: str | None = None) -> Structure:
    archive = Archive(data)
    container = xml_files.parse(archive.read("META-INF/container.xml"), "container.xml")
    path = next((each.get("full-path", "") for each in container.iter("{*}rootfile")), "")
    trees = {path: (package := xml_files.parse(archive.read(path), path))}
    items = _items(package, posixpath.dirname(path))
    _check_is_open(archive, [name for name, kind in items.items() if kind in (*_PAGES, _CONTENTS)])
    pages = {name: _page(archive, name) for name, kind in items.items() if kind in _PAGES}
    nodes = [TextNode(each) for each in package.iter("{*}title", "{*}description", "{*}subject")]
    nodes += [TextNode(each, "title") for each in package.iter("{*}reference")]
    for name in (name for name, kind in items.items() if kind == _CONTENTS):
        trees[name] = xml_files.parse(archive.read(name), name)
        labels = trees[name].iter("{*}navLabel", "{*}docTitle")
        nodes += [TextNode(each) for label in labels for each in label.iter("{*}text")]

    def write(pair: Pair) -> bytes:
        for node in nodes:
            node.write()
        _set_language(package, list(trees.values()), pair)
        parts = {name: page.write(pair) for name, page in pages.items() if page.paragraphs}
        return archive.changed(parts | {n: xml_files.serialise(it) for n, it in trees.items()})

    paragraphs = [paragraph for page in pages.values() for paragraph in page.paragraphs]
    paragraphs += (node.paragraph for node in nodes)
    title, language = (package.findtext(f".//{{*}}{name}") for name in ("title", "language"))
    return Structure(paragraphs, write, title, language)


def _items(package: Element, folder: str) -> dict[str, str]:
    """Each part's media type, with those of the spine first."""
    places = {each.get("idref"): place for place, each in enumerate(package.iter("{*}itemref"))}
    items = sorted(package.iter("{*}item"), key=lambda it: places.get(it.get("id"), len(places)))
    return {
        posixpath.normpath(posixpath.join(folder, unquote(href))): item.get("media-type", "")
        for item in items
        if "://" not in (href := item.get("href", ""))
    }


def _check_is_open(archive: Archive, needed: list[str]) -> None:
    """Fonts are often scrambled in books that are otherwise open."""
    if _ENCRYPTION in archive.names:
        listed = xml_files.parse(archive.read(_ENCRYPTION), _ENCRYPTION).iter("{*}CipherReference")
        if {unquote(each.get("URI", "")) for each in listed}.intersection(needed):
            raise ValueError("it is protected by DRM")


def _page(archive: Archive, name: str) -> Structure:
    data = archive.read(name)
    try:
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        return html.parse(html.decode(data, encoding), is_xml=True)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _set_language(package: Element, trees: list[Element], pair: Pair) -> None:
    for element in list(package.iter("{*}language"))[:1]:
        element.text = pair.target
    for element in (each for tree in trees for each in tree.iter("{*}*")):
        if element.get(f"{XML}lang"):
            element.set(f"{XML}lang", pair.target)
    if direction(pair.source) != direction(pair.target) and package.get("version", "") >= "3":
        for spine in package.iter("{*}spine"):
            spine.set("page-progression-direction", direction(pair.target))
