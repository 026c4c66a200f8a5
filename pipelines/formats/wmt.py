"""WMT's XML test sets, read as sources with their references."""

from collections.abc import Iterator
from typing import Any

from docmt.pipelines.formats import xml_files
from docmt.pipelines.formats.source import InputFile, Row
from docmt.pipelines.formats.xml_files import Element
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base, is_language, normalise
from docmt.schemas.settings.translation import Settings


def read(file: InputFile, settings: Settings) -> Iterator[Row]:
    """Of several references, the first in the target language."""
    try:
        root = xml_files.parse(file.read_whole())
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    languages = {each.get("lang") for each in root.iter("ref")}
    usual = languages.pop() if len(languages) == 1 else None
    for document in root.iter("doc"):
        where = f"{file}, line {document.sourceline}"
        if (source := document.find("src")) is None:
            yield Row(where, ValueError("the doc has no src"))
            continue
        wanted = (r for r in document.iterchildren("ref") if _is_in(r, settings.target_lang))
        reference = next(wanted, None)
        references = (
            {} if reference is None else {s.get("id"): s.text for s in reference.iter("seg")}
        )
        segments: list[dict[str, Any]] = [
            {
                "source": seg.text or "",
                "paragraph": number,
                "reference": references.get(seg.get("id")),
            }
            for number, paragraph in enumerate(source.findall("p") or [source])
            for seg in paragraph.iter("seg")
        ]
        yield Row(
            where,
            {
                "id": document.get("id"),
                "domain": document.get("domain"),
                "source_lang": source.get("lang"),
                "target_lang": (settings.target_lang or usual)
                if reference is None
                else reference.get("lang"),
                "segments": segments,
            },
        )


def _is_in(reference: Element, target: str | None) -> bool:
    own = reference.get("lang", "")
    return not target or (is_language(own) and base(normalise(own)) == base(target))
