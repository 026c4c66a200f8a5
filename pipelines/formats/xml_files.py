"""XML that can neither read other files nor grow beyond its size."""

import re

from lxml import etree
from lxml.etree import _Element as Element

XML = "{http://www.w3.org/XML/1998/namespace}"
SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False, "huge_tree": False}

__all__ = ["Element"]

_BEFORE_DECLARATION = re.compile(rb"\A\s+(?=<\?xml)")


def parse(data: bytes, name: str = "") -> Element:
    try:
        root = etree.fromstring(_BEFORE_DECLARATION.sub(b"", data), etree.XMLParser(**SAFE))  # type: ignore[call-overload]
    except etree.XMLSyntaxError as error:
        raise ValueError(f"{name or 'it'} is not valid XML: {error.msg}") from None
    check_entities(root)
    return root  # type: ignore[no-any-return]


def check_entities(root: Element) -> None:
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and any(True for _ in declared.iterentities()):
        raise ValueError("it declares XML entities, which docmt does not expand; write them out")


def serialise(root: Element) -> bytes:
    tree = root.getroottree()
    standalone = tree.docinfo.standalone or None
    return etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=standalone)


def name_of(element: Element) -> str:
    """Without its namespace. Comments and the like have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def beside(element: Element, name: str) -> str:
    """A name in the element's namespace."""
    return str(element.tag).removesuffix(name_of(element)) + name


def append_text(parent: Element, text: str) -> None:
    if (last := next(parent.iterchildren(reversed=True), None)) is not None:
        last.tail = (last.tail or "") + text
    else:
        parent.text = (parent.text or "") + text
