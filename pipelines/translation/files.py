"""Files in, files out, in this process: a run in a hidden folder, exported and then removed."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import PurePath
from tempfile import TemporaryDirectory

from docmt.pipelines.formats import FORMATS
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing.destination import Destination, is_in_one_language
from docmt.pipelines.writing.export import export
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.errors import InputError
from docmt.schemas.run import Summary
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)


def translate_files(
    inputs: Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str] | None,
    settings: Settings,
    as_jsonl: bool = False,
    pool: Pool | None = None,
) -> Summary:
    """If it is stopped, the hidden folder stays beside the output, and the same call resumes."""
    place = None if output in (None, "-") else Location.of(output or "")
    corpus = Corpus(inputs, settings, place)
    formats = sorted({format_ for _, format_ in corpus.files})
    destination = Destination.of(output, corpus.is_tree, formats, as_jsonl, settings.targets)
    if output is None and not as_jsonl:
        destination = _beside_the_input(corpus, settings) or destination
        place = destination.location
    targets = settings.targets or [settings.target_lang]
    places = (destination.place(f.path, own, to)[0] for f, own in corpus.files for to in targets)
    corpus.spare(filter(None, places))
    if destination.format is FORMATS["text"]:
        settings = settings.model_copy(update={"aligned": True})
    with ExitStack() as stack:
        if place and not place.is_stream():
            run = RunFolder(place.parent / f".{place.name}.docmt", name=PurePath(place.name).stem)
        else:
            run = RunFolder(
                Location.of(stack.enter_context(TemporaryDirectory(prefix="docmt-"))) / "run",
                lasting=False,
                name="stdout",
            )
        summary = translate_corpus(corpus, run, settings, pool or LocalPool(), start_over=True)
        export(run, destination)
        run.location.delete()
    return summary


def _beside_the_input(corpus: Corpus, settings: Settings) -> Destination | None:
    """For a translation that a terminal cannot take: `manual.de.docx`, for `manual.docx`."""
    [(file, name), *_] = corpus.files
    own = FORMATS[name]
    if corpus.is_tree or not file.location or not is_in_one_language(own):
        return None
    if not (own.is_archive or settings.targets):
        return None
    destination = Destination(file.location, own, by_language=True)
    usual = settings.usual_pair and settings.usual_pair.target
    for target in settings.targets or filter(None, [settings.target_lang or usual]):
        place, _ = destination.place(file.path, name, target)
        if place and place.exists():
            raise InputError(f"{place} exists; to replace it, name it with -o")
        log.info("The translation goes to %s.", place)
    return destination
