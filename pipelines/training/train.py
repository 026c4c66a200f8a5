"""`docmt train`: checks the data and the model's folder, has the workers train, and records it."""

import hashlib
import json
import logging
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from threading import Event, Thread
from typing import Any

from docmt.actors.training.alphabet import lacking
from docmt.actors.training.job import Job, examples_file, read_examples
from docmt.actors.translator.models import lookup
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.pipelines.storage import Location
from docmt.pipelines.training.folder import read_prepared
from docmt.schemas.errors import InputError, explain
from docmt.schemas.settings.training import TrainingSettings
from docmt.schemas.training import Trained

log = logging.getLogger(__name__)

_MANIFEST = "training.json"
_LOG_EVERY = 30  # seconds
_RESERVED = {"output_dir", "remove_unused_columns", "hub_token"}  # checkpoints would keep the key


def train(
    data: Location, output: Location, settings: TrainingSettings, run: Callable[[Job], None]
) -> Trained:
    """The same call again goes on from the last checkpoint."""
    if not (data.local and output.local):
        raise InputError("the data and the model need folders on a disk that every worker sees")
    job = _plan(data.local, output.local, settings)
    manifest = output / _MANIFEST
    if output.exists() and not manifest.exists() and (not output.is_folder() or output.files(True)):
        raise InputError(f"{output} exists and is no model of docmt's; choose another with -o")
    with output.locked():
        trained = _open(manifest, job)
        if trained.finished and (output / "config.json").exists():
            log.info("%s is trained already.", output)
            return trained
        trained.finished = False
        _write(manifest, trained)
        if job.new_characters:
            log.info("Adding to the vocabulary: %s", " ".join(job.new_characters[:200]))
        if last := job.last_checkpoint():
            log.info("Going on from %s.", Path(last).name)
        try:
            with _following(job.log) as facts:
                run(job)
        except BaseException as stop:
            if job.last_checkpoint():
                stop.add_note("The same command goes on from the last checkpoint.")
            else:  # nothing is lost, so other settings may be tried in this folder
                for begun in (job.log, job.checkpoints, job.folder / _MANIFEST):
                    Location.of(begun).delete()
            raise
        trained = Trained(**trained.model_dump() | facts | {"finished": True})
        _write(manifest, trained)
        shutil.rmtree(job.checkpoints)
    return trained


def _plan(data: Path, folder: Path, settings: TrainingSettings) -> Job:
    prepared = read_prepared(Location.of(data))
    if settings.trainer_args:
        _check_names(settings.trainer_args)
    same = settings.model in (None, prepared.model) and not settings.revision
    name = settings.model or prepared.model
    card = lookup.describe_trainable(name, prepared.revision if same else settings.revision)
    tables = read_examples(data, "train"), read_examples(data, "dev")
    if not tables[0]:
        raise InputError(f"{data / examples_file('train')} holds no examples")
    seen: set[str] = set()
    pairs = {direction.pair for direction in prepared.form.directions}
    for batch in (batch for table in tables for batch in table.to_batches()):
        seen.update(
            *(text for side in ("input", "forced", "target") for text in batch[side].to_pylist())
        )
        named = zip(batch["source_lang"].to_pylist(), batch["target_lang"].to_pylist(), strict=True)
        if strange := set(named) - pairs:
            raise InputError(f"{data} was not prepared for {' to '.join(min(strange))}")
    new = lacking({*seen, *prepared.form.added}, SentenceVocabulary(card))
    inherited = card.form.added if card.form else ""
    form = prepared.form.model_copy(update={"added": inherited + new})
    return Job(replace(card, form=form), new, data, folder, settings)


def _check_names(arguments: dict[str, Any]) -> None:
    from transformers import TrainingArguments

    known = {field.name for field in fields(TrainingArguments)} - _RESERVED
    if unknown := arguments.keys() - known:
        raise InputError(
            f"--trainer-args cannot set {min(unknown)}; see transformers' TrainingArguments"
        )


def _open(manifest: Location, job: Job) -> Trained:
    deciding = job.settings.model_dump(mode="json", exclude={"workers", "checkpoint_steps"})
    with (job.data / examples_file("train")).open("rb") as file:
        examples = hashlib.file_digest(file, "sha1").hexdigest()
    deciding |= {"model": job.card.name, "revision": job.card.revision, "examples": examples}
    if not manifest.exists():
        return Trained(settings=deciding, added=job.new_characters)
    try:
        with manifest.open() as file:
            earlier = Trained.model_validate_json(file.read())
    except ValueError as error:
        raise InputError(f"{manifest} cannot be read: {explain(error)}") from None
    changes = [
        f"{name} was {earlier.settings.get(name)!r}, now {value!r}"
        for name, value in deciding.items()
        if earlier.settings.get(name, value) != value
    ]
    if changes:
        raise InputError(
            f"{manifest.parent} was begun with other settings: {'; '.join(changes)}. "
            "Give the same again, or choose another folder with -o"
        )
    return earlier


def _write(manifest: Location, trained: Trained) -> None:
    with manifest.create() as file:
        file.write(trained.model_dump_json(indent=2).encode() + b"\n")


@contextmanager
def _following(file: Path) -> Iterator[dict[str, Any]]:
    """Reports what the first worker logs, and gives the latest of each figure."""
    facts: dict[str, Any] = {}
    ended = Event()
    file.touch()

    def follow() -> None:
        with file.open() as lines:
            lines.read()
            while True:
                last, before = ended.wait(_LOG_EVERY), dict(facts)
                for line in lines:
                    with suppress(ValueError):
                        facts.update(json.loads(line))
                if last:
                    return
                if facts != before:
                    log.info(_progress(facts, before))

    follower = Thread(target=follow, name="docmt-log", daemon=True)
    follower.start()
    try:
        yield facts
    finally:
        ended.set()
        follower.join()


def _progress(now: dict[str, Any], before: dict[str, Any]) -> str:
    parts = [f"Step {now['steps']:,} of {now['of']:,}"]
    parts += [f"{n.replace('_', ' ')} {now[n]:.3f}" for n in ("loss", "dev_loss") if n in now]
    if before and now["steps"] > before["steps"] and now["seconds"] > before["seconds"]:
        pace = (now["seconds"] - before["seconds"]) / (now["steps"] - before["steps"])
        parts.append(f"{math.ceil((now['of'] - now['steps']) * pace / 60)} min left")
    return ", ".join(parts)
