"""Turns a row of input into a document that is ready to translate."""

from collections.abc import Callable, Collection
from itertools import chain
from typing import Any

from docmt.actors.language.passage import has_words
from docmt.actors.translator.strategies import follows_context, strategy
from docmt.pipelines.formats.source import Paragraphs
from docmt.pipelines.reading import layout
from docmt.schemas.document import Document, Segment, Span, Status
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base, script
from docmt.schemas.settings.translation import Settings

Admit = Callable[[Any, Settings, str], Document]

_OWN = (Status.OK, Status.FLAGGED, Status.COPIED)


def admit(row: Any, settings: Settings, where: str) -> Document:
    """Raises `ValueError` for a row that is no document, and `InputError` if the settings clash."""
    document = _read(row, settings, where, needs=("--from", "--to"))
    if settings.edits_kept:
        return _as_translated(document, settings, where)
    _cut(document, settings, strategy(settings).picks_sentences, row)
    _settle_statuses(document.segments)
    if settings.context_side == "reference" and any(
        segment.reference is None and segment.source.strip() for segment in document.segments
    ):
        raise InputError(f"{where}: --context-side reference needs a reference for every segment")
    if follows_context(document, settings):
        _check_context(document.segments)
    return document


def _as_translated(document: Document, settings: Settings, where: str) -> Document:
    """For the post-editor, which leaves a segment without a translation as it is."""
    _cut(document, settings, by_sentence=False)
    if document.segments and not any(s.done or s.status for s in document.segments):
        raise InputError(
            f"{where} has no translation to post-edit; for lines of text, give --source"
        )
    joined = any(segment.covers for segment in document.segments)
    for segment in document.segments:
        if segment.done and segment.status not in _OWN:
            segment.flags = [] if segment.status is Status.FAILED else segment.flags
            segment.status = Status.KEPT
            if not (segment.translation or "").strip() and not joined and has_words(segment):
                segment.status, segment.flags = Status.FLAGGED, ["empty"]
    return document


def admit_source(row: Any, settings: Settings, where: str) -> Document:
    """Like `admit`, for a document that is to be scored afresh and not translated."""
    document = _read(row, settings, where, needs=("--from",))
    _cut(document, settings, True, row)
    for segment in document.segments:
        segment.context = None
    return document


def admit_translated(row: Any, settings: Settings, where: str) -> Document:
    """Like `admit`, for a document that is to be evaluated as it stands."""
    document = _read(row, settings, where, needs=())
    _cut(document, settings, by_sentence=False)
    for segment in document.segments:
        if segment.status is Status.FAILED and segment.translation:  # someone has filled it in
            segment.status = Status.KEPT
    return document


def admit_parallel(row: Any, settings: Settings, where: str) -> Document:
    """Like `admit`, for a document to train on. Only references are, never translations."""
    document = _read(row, settings, where, needs=("--from", "--to"))
    _discard_translations(document)
    _cut(document, settings, by_sentence=True)
    _check_context(document.segments)
    for segment in document.segments:
        if not (segment.reference or "").strip():
            segment.reference = None
    return document


def admit_monolingual(row: Any, settings: Settings, where: str) -> Document:
    """Its source alone. Unless it names its language, that is the settings' target."""
    if isinstance(row, dict):
        row = row | {
            "source_lang": row.get("source_lang") or settings.target_lang,
            "target_lang": None,
        }
        if not row["source_lang"]:
            raise InputError(f"{where}: its language is not named; give it a `source_lang`")
    document = _read(row, settings.model_copy(update={"target_lang": None}), where, needs=())
    _discard_translations(document)
    _cut(document, settings, by_sentence=True)
    segments = [Segment(source=s.source, paragraph=s.paragraph) for s in document.segments]
    return Document(id=document.id, source_lang=document.source_lang, segments=segments)


def is_divisible(row: Any) -> bool:
    """Its segments are docmt's to choose."""
    return isinstance(row, Paragraphs) or (isinstance(row, dict) and not row.get("segments"))


def _read(row: Any, settings: Settings, where: str, needs: Collection[str]) -> Document:
    if not isinstance(row, dict):
        raise ValueError("a document is a JSON object with `segments` or `text`")
    if settings.source_lang:
        row = row | {"source_lang": settings.source_lang}
    document = Document.model_validate(row)
    if document.laid_out and document.segments and not layout.matches_text(document):
        raise ValueError("`text` and `segments` disagree; remove the one that is out of date")
    if settings.retranslate:
        _discard_translations(document)
    _settle_languages(document, settings, where, needs)
    return document


def _discard_translations(document: Document) -> None:
    """The context that docmt translated a segment in goes too. Any other was given for its sake."""
    if document.laid_out:
        document.translation = None
    for segment in document.segments:
        if segment.status not in (None, Status.KEPT):
            segment.context = None
        segment.reopen()
        segment.edits = []


def _check_context(segments: list[Segment]) -> None:
    for index, segment in enumerate(segments):
        if max(segment.context or (), default=-1) >= index:
            raise ValueError(
                f"segments.{index}.context: only earlier segments, counted from 0, can be context"
            )


def _settle_languages(
    document: Document, settings: Settings, where: str, needs: Collection[str]
) -> None:
    given, wanted = document.target_lang, settings.target_lang
    if given and wanted and (base(given), script(given)) != (base(wanted), script(wanted)):
        translated = document.translation or any(s.translation for s in document.segments)
        if translated or any(segment.reference for segment in document.segments):
            way_out = f"remove them{' with --retranslate' if translated else ''}, or "
            raise InputError(
                f"{where}: it has {'translations' if translated else 'references'} in {given}, "
                f"but --to is {wanted}; {way_out if needs else ''}leave out --to"
            )
    document.target_lang = wanted or given
    if usual := settings.usual_pair:
        document.source_lang = document.source_lang or usual.source or None
        document.target_lang = document.target_lang or usual.target or None
    if not (document.segments or (document.text or "").strip()):
        return
    languages = {"--from": document.source_lang, "--to": document.target_lang}
    if missing := [option for option in needs if not languages[option]]:
        is_unclear = settings.allows_one_language and missing == ["--from"]  # it was looked for
        cause = "its language cannot be told" if is_unclear else "the languages are not named"
        raise InputError(f"{where}: {cause}; give {' and '.join(missing)}")
    if document.source_lang == (document.target_lang or "") and not settings.allows_one_language:
        raise InputError(f"{where}: source and target are both {document.source_lang}")


def _cut(document: Document, settings: Settings, by_sentence: bool, row: Any = None) -> None:
    """Gives raw text its segments, and cuts a file's paragraphs further."""
    text = document.text or ""
    by_sentence = settings.unit == "sentence" if settings.unit else by_sentence
    if by_sentence and isinstance(row, Paragraphs):
        cut = (layout.by_sentence(each, document, 0) for each in document.segments)
        document.segments = list(chain.from_iterable(cut))
    if document.segments or not text.strip():
        return
    if document.translation:  # from outside, so nothing says how it lines up with the text
        span = Span(start=0, end=len(text))
        document.segments = [Segment(source=text, span=span, translation=document.translation)]
    else:
        language = document.source_lang or "und"
        document.segments = layout.cut(text, language, by_sentence, settings.reflow)


def _settle_statuses(segments: list[Segment]) -> None:
    """docmt's own translations keep their status, others are `kept`, and blank ones are none."""
    covered = 0
    for segment in segments:
        covered = max(0, covered - 1)
        if (segment.translation or "").strip():
            covered = segment.covers or 0
            if segment.status not in (*_OWN, Status.KEPT):
                segment.flags = [] if segment.status is Status.FAILED else segment.flags
                segment.status = Status.KEPT
        elif covered:
            segment.translation, segment.status = "", segment.status or Status.KEPT
        elif segment.translation is not None or segment.status:
            segment.reopen()
            segment.edits.clear()
