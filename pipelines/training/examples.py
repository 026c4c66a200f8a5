"""Settles the form that a model is to learn, and writes a backlog's examples in it."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from docmt.actors.background import condenses
from docmt.actors.relevance import uses
from docmt.actors.training import alphabet
from docmt.actors.training.examples import ExampleMaker
from docmt.actors.training.job import examples_file
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.families import Framing, frame_to_learn, new_frame
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.actors.translator.strategies import STRATEGIES, asked_for, retrieves
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.replicas.step import Step, Worker
from docmt.pipelines.pools.steps import revise
from docmt.pipelines.reading.backlog import Backlog
from docmt.pipelines.storage import Location
from docmt.pipelines.training.selection import DUPLICATE, fingerprint
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError
from docmt.schemas.form import Direction, Form
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings
from docmt.schemas.training import Example, Prepared, Split

_LEARNABLE = [name for name, own in STRATEGIES.items() if own.shows_pairs or not own.needs_chat]


def learned_settings(settings: Settings) -> dict[str, object]:
    """Those that shape a model's inputs, which it must be given again when it translates."""
    strategy = "segment" if asked_for(settings) == "auto" else asked_for(settings)
    if strategy not in _LEARNABLE:
        raise InputError(f"a model can learn {', '.join(_LEARNABLE)}, but not {strategy}")
    names = {"window", "context_length", "background"}
    names |= {"sections"} if settings.background not in (None, "none") else set()
    names |= {"condenser"} if condenses(settings) else set()
    names |= {"k", "context_in"} if STRATEGIES[strategy].shows_pairs else set()
    names |= {"scorer", "threshold", *uses(settings)} - {"idf"} if retrieves(settings) else set()
    return settings.model_dump(mode="json", include=names, exclude_none=True) | {
        "strategy": strategy
    }


def with_form(
    card: ModelCard, settings: Settings, pairs: Collection[Pair], documents: Iterable[Document]
) -> ModelCard:
    """The model as it will be once it has been trained on these documents."""
    vocabulary = SentenceVocabulary(card)
    framings: dict[Pair, Framing] = {}
    for pair in sorted(pairs):
        own = frame_to_learn(card, vocabulary, pair, settings.template)
        taken = any(own == other and pair.target != p.target for p, other in framings.items())
        framings[pair] = new_frame(card, vocabulary, pair) if taken else own  # as for de and de-CH
    texts = ((s.source, s.reference) for d in documents for s in d.segments if s.reference)
    added, reads = alphabet.survey(texts, vocabulary)
    before = card.form or Form()
    form = Form(
        settings=learned_settings(settings),
        directions=tuple(
            Direction(source_lang=s, target_lang=t, prefix=own.prefix, source_tags=own.source_tags)
            for (s, t), own in sorted(framings.items())
        ),
        added=before.added + added,
        reads=before.reads + reads,
    )
    return replace(card, form=form)


def write_examples(
    backlog: Backlog,
    card: ModelCard,
    settings: Settings,
    pool: Pool,
    folder: Location,
    record: Prepared,
) -> None:
    """In the order of the input. The backlog's paths are the splits, or `synthetic`."""
    revise(backlog, Step("making examples", partial(_load, card, settings), has_model=False), pool)
    seen: set[bytes] = set()
    record.examples = {"train": 0, "dev": 0}
    with ExitStack() as stack:
        files = {
            s: stack.enter_context((folder / examples_file(s)).create()) for s in record.examples
        }
        for document in backlog:
            split: Split = "dev" if document.origin.path == "dev" else "train"
            made = document.model_extra or {}
            record.left_out.update(made.get("left_out", {}))
            for example in map(Example.model_validate, made.get("examples", ())):
                if (
                    key := fingerprint(split, example.input, example.forced, example.target)
                ) in seen:
                    record.left_out[DUPLICATE] += 1
                    continue
                seen.add(key)
                example.synthetic = document.origin.path == "synthetic"
                files[split].write(example.model_dump_json().encode() + b"\n")
                record.examples[split] += 1
                record.synthetic += example.synthetic
        if not record.examples["train"]:
            reasons = ", ".join(f"{why} ({n:,})" for why, n in (+record.left_out).items())
            raise InputError(f"nothing is left to train on. Left out: {reasons}")


def _load(card: ModelCard, settings: Settings) -> Worker:
    maker = ExampleMaker(card, settings)

    def make(documents: list[Document]) -> None:
        for document in documents:
            examples, left_out = maker.make(document)
            assert document.model_extra is not None
            document.model_extra.update(
                examples=[e.model_dump() for e in examples], left_out=dict(left_out)
            )

    return make
