"""Pashchenko et al., section 5: monolingual documents get a source, by the main pipeline."""

from collections import Counter
from collections.abc import Iterable, Iterator

from docmt.pipelines.configuration import load_settings
from docmt.pipelines.formats import jsonl
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.reading.intake import admit_translated
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing.export import export
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.document import Document, Segment, Status
from docmt.schemas.settings.training import PreparationSettings
from docmt.schemas.settings.translation import Settings

_DOUBTFUL = "back-translation in doubt"


def back_settings(settings: PreparationSettings) -> Settings:
    return load_settings(settings.back_config, model=settings.back_model, aligned=True)


def back_translate(
    documents: Iterable[Document],
    language: str,
    settings: Settings,
    folder: Location,
    pool: Pool,
    left_out: Counter[str],
) -> Iterator[Document]:
    """Each with its translation into `language` as its source, and itself as its reference.

    The run stays in the folder, so a second command translates only what is new.
    """
    settings = settings.model_copy(update={"source_lang": None, "target_lang": language})
    with (queued := folder / "monolingual.jsonl").create() as file:
        jsonl.write(documents, file)
    run = RunFolder(folder / "run")
    translate_corpus(Corpus([queued.path], settings), run, settings, pool, start_over=True)
    export(run, (translated := folder / "back-translated.jsonl").path)
    for entry in Corpus([translated.path], Settings(), admit=admit_translated):
        done = entry.document
        segments = [_reversed(segment, left_out) for segment in done.segments]
        yield Document(
            id=done.id, source_lang=language, target_lang=done.source_lang, segments=segments
        )


def _reversed(segment: Segment, left_out: Counter[str]) -> Segment:
    """One that is not to be trained on keeps its place, so that its neighbours are not joined."""
    if segment.status is Status.OK and segment.translation:
        return Segment(
            source=segment.translation, reference=segment.source, paragraph=segment.paragraph
        )
    left_out[_DOUBTFUL] += segment.status is not Status.COPIED
    return Segment(source="")
