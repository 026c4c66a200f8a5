"""Lines systems up with one test set, so that all are scored on the same segments."""

import logging
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mode

from docmt.actors.language.identification import main_language
from docmt.actors.metrics.sample import UNKNOWN, Sample, in_same_units
from docmt.pipelines.evaluation.frame import read_frame
from docmt.pipelines.evaluation.reading import Lines, Samples, divided
from docmt.schemas.document import Status
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair, base
from docmt.schemas.settings.evaluation import EvaluationSettings

log = logging.getLogger(__name__)

Systems = dict[str, list[Sample]]
"""For each system, the same documents in the same order, with the same references."""


def line_up(outputs: Mapping[str, Lines | Samples], settings: EvaluationSettings) -> Systems:
    frame = read_frame(outputs.values(), settings)
    if not frame.samples:
        raise InputError(f"{frame.where} holds no segments")
    matched = [
        _from_lines(output, frame) if isinstance(output, Lines) else _matched(output, frame)
        for output in outputs.values()
    ]
    named = bool(settings.source or settings.reference)
    shared = [_shared(*each, named=named) for each in zip(frame.samples, *matched, strict=True)]
    guessed = _guess_languages(shared, matched)
    systems: Systems = {name: [] for name in outputs}
    for common, *versions in zip(shared, *matched, strict=True):
        sides = zip(common.pair, guessed, strict=True)
        pair = Pair(*(guess if known == UNKNOWN else known for known, guess in sides))
        facts = {n: getattr(common, n) for n in ("sources", "references", "name", "domain")}
        for samples, version in zip(systems.values(), in_same_units(versions), strict=True):
            samples.append(replace(version, pair=pair, **facts))
    _remark(systems)
    return systems


def _remark(systems: Systems) -> None:
    """On what shapes the scores, and does not show in them."""
    for name, samples in systems.items():
        if failed := sum(sample.statuses.count(Status.FAILED) for sample in samples):
            log.info("Failed segments of %s, scored as empty: %s.", name, f"{failed:,}")
    first = next(iter(systems.values()))
    if joined := sum(size for sample in first for size in sample.covers.values()):
        log.info(
            "%s segments share a translation in some system, and are joined in all.", f"{joined:,}"
        )
    pairs = (pair for s in first for pair in zip(s.references, s.hypotheses, strict=True))
    if blank := sum(reference == "" and hypothesis != "" for reference, hypothesis in pairs):
        log.warning("Blank references, which count as they do in sacrebleu: %s.", f"{blank:,}")


def _from_lines(lines: Lines, frame: Samples) -> list[Sample]:
    return [
        Sample(sample.pair, sample.sources, sample.references, own)
        for sample, own in zip(frame.samples, divided(lines, frame), strict=True)
    ]


def _matched(output: Samples, frame: Samples) -> list[Sample]:
    """Documents are known by their source, so neither their order nor their ids matter."""
    if not any(any(sample.hypotheses) or any(sample.statuses) for sample in output.samples):
        raise InputError(f"{output.where} holds no translations")
    by_language = all(s.pair.target != UNKNOWN for s in (*output.samples, *frame.samples))

    def identity(sample: Sample) -> tuple[str, ...]:
        return base(sample.pair.target) if by_language else "", *sample.sources

    waiting: dict[tuple[str, ...], deque[Sample]] = defaultdict(deque)
    for sample in output.samples:
        waiting[identity(sample)].append(sample)
    found = []
    for sample in frame.samples:
        if not waiting[identity(sample)]:
            raise _lacks(output, frame, sample)
        found.append(waiting[identity(sample)].popleft())
    if left := next(filter(None, waiting.values()), None):
        raise _lacks(frame, output, left[0])
    return found


def _lacks(lacking: Samples, having: Samples, sample: Sample) -> InputError:
    return InputError(
        f"{lacking.where} lacks the document {_title(sample)} of {having.where}, or has it in "
        "other segments or another language; systems must translate the same test set"
    )


def _title(sample: Sample) -> str:
    return repr(sample.name or sample.sources[0][:40])


def _shared(frame: Sample, *versions: Sample, named: bool) -> Sample:
    """What any of the versions knows of a document. A test set that the user `named` is right."""
    everyone = (frame, *versions)
    references = frame.references
    for version in () if named and frame.has_references else versions:
        if version.references != references:
            both = list(zip(references, version.references, strict=True))
            if any(a and b and a.strip() != b.strip() for a, b in both):
                raise InputError(
                    f"the systems have different references for the document {_title(frame)}; "
                    "name the right ones with --reference"
                )
            references = [b if a is None else a for a, b in both]
    sides = zip(*(sample.pair for sample in everyone), strict=True)
    return replace(
        frame,
        pair=Pair(*(next((tag for tag in tags if tag != UNKNOWN), UNKNOWN) for tags in sides)),
        references=references,
        name=next((sample.name for sample in everyone if sample.name), ""),
        domain=next((sample.domain for sample in everyone if sample.domain), None),
    )


def _guess_languages(shared: Sequence[Sample], systems: Sequence[Sequence[Sample]]) -> Pair:
    """BLEU's tokenizer hangs on the target, and the wrong one gives a score that looks right."""
    source = main_language(text for s in shared if s.pair.source == UNKNOWN for text in s.sources)
    unnamed = [number for number, sample in enumerate(shared) if sample.pair.target == UNKNOWN]
    target = main_language(text for n in unnamed for text in shared[n].references if text)
    if unnamed and not target:  # a system that copies its source says nothing of the target
        votes = [main_language(t for n in unnamed for t in own[n].hypotheses) for own in systems]
        copied = source or base(shared[unnamed[0]].pair.source)
        target = mode([vote for vote in votes if vote not in (None, copied)] or [None])
    guesses = {"--from": source, "--to": target}
    for option, guess in guesses.items():
        if guess:
            log.info("Going by the text, %s is %s.", option, guess)
    return Pair(*(guess or UNKNOWN for guess in guesses.values()))
