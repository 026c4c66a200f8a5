"""Plain text that an XML element or attribute holds, as a paragraph."""

from dataclasses import dataclass

from docmt.pipelines.formats.inline.paragraph import Paragraph
from docmt.pipelines.formats.inline.pieces import lines
from docmt.pipelines.formats.xml_files import Element


@dataclass
class TextNode:
    element: Element
    attribute: str | None = None
    placeholders: str | None = None
    """A pattern."""

    def __post_init__(self) -> None:
        said = self.element.get(self.attribute) if self.attribute else self.element.text
        self.paragraph = Paragraph([*lines(said or "", self.placeholders)])

    def write(self) -> None:
        if self.paragraph.is_changed:
            said = "".join(
                p.raw if isinstance(p.raw, str) else p.text for p in self.paragraph.result()
            )
            if self.attribute:
                self.element.set(self.attribute, said)
            else:
                self.element.text = said
