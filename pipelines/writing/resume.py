"""Reconciles a run folder with the input: what is done already, and what is out of date."""

import hashlib
import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from docmt.actors.background import CondenserCard
from docmt.actors.postedit.demands import kind_of
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.strategies import follows_context
from docmt.pipelines.reading.backlog import Backlog
from docmt.pipelines.writing.run_folder import (
    EDITS,
    FLAGS,
    STATUSES,
    Journal,
    RunFolder,
    read_journal,
    read_rows,
    write_rows,
)
from docmt.schemas import arrow
from docmt.schemas.document import Document, Outcome, Status
from docmt.schemas.errors import DocmtError
from docmt.schemas.run import Draft
from docmt.schemas.settings.translation import Settings, TranslationSettings

log = logging.getLogger(__name__)

# Engine arguments that set capacity, or may hold a key. Neither kind is recorded.
_SECRET = re.compile(r"(?i)key|secret|password|auth|header|cookie|(^|[_-])token$")
_NOT_RECORDED = re.compile(
    rf"{_SECRET.pattern}|threads|parallel|memory|max_num_|blocks?_|queued|eager"
)


def deciding_settings(
    settings: Settings,
    card: ModelCard | None = None,
    scorer: ScorerCard | None = None,
    condenser: CondenserCard | None = None,
) -> dict[str, Any]:
    """What two attempts at a run must agree on."""
    values = settings.model_dump(mode="json", include=set(TranslationSettings.model_fields))
    values["engine_args"] = _recorded(values["engine_args"])
    values["idf"] = None  # its URI may hold a key, and a scorer that uses it gives its hash
    terms = json.dumps(values["glossary"], sort_keys=True).encode()
    values["glossary"] = hashlib.sha1(terms).hexdigest()[:12] if settings.glossary else None
    values["aligner"] = settings.aligner if settings.fix else None
    if card:
        values |= {"model": card.name, "revision": card.revision, "engine": card.engine}
    if scorer:
        values |= {"scorer": scorer.name} | {name: it for name, it in scorer.pinned.items() if it}
    if condenser:
        values["condenser"] = str(condenser.model)
    return values


def _recorded(arguments: Any, unless: re.Pattern[str] = _NOT_RECORDED) -> Any:
    if isinstance(arguments, dict):
        return {n: _recorded(it, unless) for n, it in arguments.items() if not unless.search(n)}
    return [_recorded(it, unless) for it in arguments] if isinstance(arguments, list) else arguments


def may_hold_a_key(arguments: Any) -> bool:
    return bool(_recorded(arguments, _SECRET) != arguments)


def differences(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """A setting that `before` lacks is newer than the run, which was made with its default."""
    defaults = deciding_settings(Settings())
    before = defaults | before
    before["template"] = defaults["template"] | before["template"]
    before["engine_args"] = _recorded(before["engine_args"])
    return [
        f"{name} was {before[name]!r}, now {value!r}"
        if len(f"{before[name]}{value}") < 200
        else f"{name} changed"
        for name, value in now.items()
        if before[name] != value
    ]


def recover(run: RunFolder, backlog: Backlog, settings: Settings) -> list[Journal]:
    """Mark what is finished, and put all other earlier work into the backlog's documents."""
    parts = run.parts()
    for number, file in enumerate([*parts, *run.removed()]):
        index = read_rows(file, ["key", "digest", STATUSES])
        failed = _rows_with_failures(index)
        open_rows = [
            row
            for row, (key, digest) in enumerate(_identities(index))
            if (number >= len(parts) or row in failed or not backlog.mark_stored(key, digest))
            and key in backlog
        ]
        for earlier in arrow.from_table(read_rows(file).take(open_rows)) if open_rows else ():
            if (document := backlog.get(earlier.origin.key)) and _carry_over(
                earlier, document, settings
            ):
                backlog.update(document)

    drafts: dict[str, list[Draft]] = defaultdict(list)
    journals = [Journal(file, set()) for file in run.journals()]
    for journal in journals:
        for draft in read_journal(journal.file):
            drafts[draft.key].append(draft)
            journal.keys.add(draft.key)
    for key, own in drafts.items():
        if document := backlog.get(key):
            apply_drafts(document, own)
            backlog.update(document)
    return journals


def apply_drafts(document: Document, drafts: Iterable[Draft]) -> None:
    for draft in drafts:
        if draft.digest == document.origin.digest and not document.segments[draft.segment].done:
            document.segments[draft.segment].take(Outcome.model_validate_json(draft.outcome))


def _carry_over(earlier: Document, document: Document, settings: Settings) -> bool:
    """Reuse docmt's own translations if nothing that the model saw has changed."""

    def seen(document: Document) -> list[Any]:
        references = settings.context_side == "reference"
        return [document.source_lang] + [
            (s.source, s.note, s.section, s.protected, s.markup, references and s.reference)
            for s in document.segments
        ]

    if seen(earlier) != seen(document):
        return False
    both = list(zip(earlier.segments, document.segments, strict=True))
    changed = earlier.origin.digest != document.origin.digest
    if (
        changed
        and follows_context(document, settings)
        and any(new.context not in (None, old.context) for old, new in both)
    ):
        return False
    if any(
        new.done and new.translation != old.translation and (old.covers or old.translation == "")
        for old, new in both
    ):
        return False  # a translation from outside now stands inside one that covers several
    for old, new in both:
        if old.done and old.status is not Status.KEPT and not new.done:
            new.take(old)
            new.edits = old.edits
    return True


class Counts(NamedTuple):
    statuses: Counter[str]
    flags: Counter[str]
    edits: Counter[str]


def compact(run: RunFolder, backlog: Backlog) -> Counts:
    """Leave one row for each current document, in its current place."""
    counts = Counts(Counter(), Counter(), Counter())
    claimed = gone = 0
    for file in run.parts():
        index = read_rows(file, ["key", "digest", "position", STATUSES, FLAGS, EDITS])
        identities = _identities(index)
        positions = pa.array([backlog.claim(*identity) for identity in identities], pa.int64())
        current = positions.is_valid()
        claimed += len(positions) - positions.null_count
        segments = pc.list_flatten(index.filter(current)["segments"])
        counts.statuses.update(_counts(pc.struct_field(segments, "status")))
        for flag, count in _counts(pc.list_flatten(pc.struct_field(segments, "flags"))).items():
            counts.flags[kind_of(flag)] += count
        edits = pc.list_flatten(pc.struct_field(segments, "edits"))
        counts.edits.update(_counts(pc.struct_field(edits, "rule")))
        if positions.equals(index["position"].combine_chunks()):
            continue
        table = read_rows(file)
        if left := [row for row, (key, _) in enumerate(identities) if key not in backlog]:
            gone += len(left)
            run.set_aside(table.take(left))
        if positions.null_count == len(positions):
            file.delete()
        else:
            column = arrow.SCHEMA.get_field_index("position")
            write_rows(file, table.set_column(column, "position", positions).filter(current))
    if gone:
        log.info("%d documents have left the input; their rows are in %s/removed.", gone, run)
    if claimed != len(backlog):
        raise DocmtError(f"{run} lacks {len(backlog) - claimed} documents; run the command again")
    return counts


def _counts(values: pa.ChunkedArray) -> dict[str, int]:
    return {each["values"]: each["counts"] for each in pc.value_counts(values).to_pylist()}


def _identities(table: pa.Table) -> list[tuple[str, str]]:
    return list(zip(table["key"].to_pylist(), table["digest"].to_pylist(), strict=True))


def _rows_with_failures(table: pa.Table) -> set[int]:
    segments = table["segments"].combine_chunks()
    failed = pc.equal(pc.struct_field(pc.list_flatten(segments), "status"), Status.FAILED.value)
    return set(pc.list_parent_indices(segments).filter(failed).to_pylist())
