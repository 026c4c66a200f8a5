"""`docmt probe contrastive`: reads test sets in the form of Bawden et al., and scores a model."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import PurePosixPath
from statistics import fmean
from typing import NamedTuple, Self

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, model_validator

from docmt.actors.language.identification import main_language
from docmt.actors.translator.engines import choose_model, has_local_gpu
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.progress import Progress
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.errors import InputError, explain, explaining_failure
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

Sentences = tuple[str, ...]


class Accuracy(BaseModel):
    test_set: str
    type: str | None
    """None for the whole set."""
    pairs: int
    without_context: float
    """Out of 100. A tie counts as half right."""
    with_context: float
    model: str


class _Translations(BaseModel):
    correct: Sentences = Field(validation_alias=AliasChoices("correct", "semi-correct"))
    incorrect: Sentences
    type: str | None = None


class _Example(BaseModel):
    src: Sentences = Field(min_length=1)
    trg: list[_Translations] | _Translations

    @property
    def options(self) -> list[_Translations]:
        return self.trg if isinstance(self.trg, list) else [self.trg]

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        sides = [side for each in self.options for side in (each.correct, each.incorrect)]
        if any(len(side) != len(self.src) or not side[-1].strip() for side in sides):
            raise ValueError("`correct` and `incorrect` need a sentence for each one of `src`")
        return self


class _Block(BaseModel):
    """Anaphora has an example in each block, and lexical choice a list of them."""

    examples: list[_Example]
    type: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _of_one(cls, block: object) -> object:
        return (
            block | {"examples": [block]} if isinstance(block, dict) and "src" in block else block
        )


class _Contrast(NamedTuple):
    test_set: str
    type: str | None
    sources: Sentences
    correct: Sentences
    incorrect: Sentences


def probe(inputs: Sequence[str | os.PathLike[str]], settings: Settings) -> list[Accuracy]:
    contrasts = [each for name in inputs for each in _read(Location.of(name), settings.encoding)]
    source = settings.source_lang or main_language(c.sources[-1] for c in contrasts)
    target = settings.target_lang or main_language(c.correct[-1] for c in contrasts)
    if not (source and target):
        raise InputError("the languages are not clear from the text; give --from and --to")
    if settings.endpoint or not settings.model:
        raise InputError("the probe needs a model's log-probabilities; name its weights: --model")
    pair = Pair(source, target)
    log.info("Scoring %d pairs of translations from %s.", len(contrasts), pair)
    local = settings.model_copy(update={"engine": "ctranslate2"})  # for its vocabularies
    planner = checked_planner(choose_model(local, [pair]), local, [pair])

    from docmt.actors.metrics.contrastive import Question, log_probabilities

    choices = [
        [Question(c.sources, c.correct), Question(c.sources, c.incorrect)] for c in contrasts
    ]
    questions = dict.fromkeys(q for both in choices for each in both for q in (each, each.alone()))
    scores = {}
    with closing(Progress(len(questions))) as progress, explaining_failure(planner.card.name):
        for question, score in log_probabilities(questions, planner, pair, has_local_gpu()):
            scores[question] = score
            progress.show(len(scores))

    def credit(right: Question, wrong: Question) -> float:
        return 50 * ((scores[right] > scores[wrong]) + (scores[right] >= scores[wrong]))

    groups = defaultdict(list)
    for contrast, (right, wrong) in zip(contrasts, choices, strict=True):
        for type_ in {None, contrast.type}:
            both = credit(right.alone(), wrong.alone()), credit(right, wrong)
            groups[contrast.test_set, type_].append(both)
    return [
        Accuracy(
            test_set=name,
            type=type_,
            pairs=len(own),
            without_context=fmean(alone for alone, _ in own),
            with_context=fmean(shown for _, shown in own),
            model=f"{planner.card.name}@{planner.card.revision}",
        )
        for (name, type_), own in sorted(groups.items(), key=lambda g: (g[0][0], g[0][1] or ""))
    ]


def _read(place: Location, encoding: str) -> Iterator[_Contrast]:
    files = [f for f in place.files() if f.name.endswith(".json")] if place.is_folder() else [place]
    if not files:
        raise InputError(f"{place} holds no .json file")
    for file in files:
        text = "".join(InputFile(file, file.name).lines(encoding))
        try:
            blocks = TypeAdapter(dict[str, _Block]).validate_json(text).values()
        except ValueError as error:
            raise InputError(f"{file} is no contrastive test set: {explain(error)}") from None
        name = PurePosixPath(file.name).stem
        found = [
            _Contrast(name, each.type or block.type, example.src, each.correct, each.incorrect)
            for block in blocks
            for example in block.examples
            for each in example.options
        ]
        if not found:
            raise InputError(f"{file} holds no examples")
        yield from found
