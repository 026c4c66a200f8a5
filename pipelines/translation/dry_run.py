"""What a run would do, worked out with the tokenizer alone."""

import logging

from pydantic import BaseModel

from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator.engines import choose_model
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.families import frame
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.script import Script
from docmt.pipelines.context.condensing import needed_condenser
from docmt.pipelines.context.relevance import needed_scorer
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.pools.steps import retrieve_into
from docmt.pipelines.reading.backlog import temporary_backlog
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.document import Document, Outcome
from docmt.schemas.errors import EngineError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)


class Forecast(BaseModel):
    """Translations count as long as their sources, and retries are not foreseen."""

    model: str | None = None
    engine: str | None = None
    strategy: str | None = None
    scorer: str | None = None
    condenser: str | None = None
    """It needs weights, so the notes are counted and shown whole."""
    fix: str | None = None
    glossary_entries: int = 0
    documents: int = 0
    segments: int = 0
    segments_to_translate: int = 0
    conversations: int = 0
    requests: int = 0
    source_tokens: int = 0
    prompt_tokens: int = 0
    cacheable_tokens: int = 0
    """Of the prompt tokens, those that the turn before has sent already."""
    longest_prompt: int = 0
    tokens_estimated: bool = False
    """A server's tokenizer is out of reach, so its counts come from the text's length."""
    context_estimated: bool = False
    """The scorer needs weights, so BM25 has picked the context in its place."""
    first_prompt: list[dict[str, str]] = []


def forecast(corpus: Corpus, settings: Settings, pool: Pool) -> Forecast:
    result = Forecast(fix=",".join(settings.fix) or None, glossary_entries=len(settings.glossary))
    with temporary_backlog() as backlog:
        backlog.fill(corpus)
        result.documents = len(backlog)
        if backlog.pairs:
            planner = checked_planner(_card(settings, backlog.pairs, pool), settings, backlog.pairs)
            result.model, result.engine = planner.card.name, planner.card.engine
            result.strategy = planner.strategy
            result.tokens_estimated = type(planner.vocabulary) is Vocabulary
            if scorer := needed_scorer(settings, backlog.lacking_context):
                result.scorer, result.context_estimated = str(scorer), scorer.has_model
                bm25 = ScorerCard("bm25", background=scorer.background)
                retrieve_into(backlog, bm25, settings, LocalPool())
            if condenser := needed_condenser(settings, backlog.noted):
                result.condenser = str(condenser)
            for document in backlog:
                if document.segments:
                    _add(document, planner, result)
    return result


def _card(settings: Settings, pairs: set[Pair], pool: Pool) -> ModelCard:
    try:
        return choose_model(settings, pairs, pool.has_gpu)
    except EngineError as error:
        if not settings.model:
            raise
        log.warning("The model's context length is a guess: %s", error)
        return ModelCard.of(settings, settings.model, engine="openai")


def _add(document: Document, planner: Planner, result: Forecast) -> None:
    script = Script(document, planner)
    script.copy_wordless()
    result.segments += len(document.segments)
    result.segments_to_translate += sum(not segment.done for segment in document.segments)
    for conversation in script.conversations:
        context, sent = script.opening(conversation), 0
        result.conversations += 1
        for turn in conversation.turns:
            for stretch in list(script.missing(turn)):
                context = script.at(context, stretch)
                for request in planner.cutter.requests(
                    [script.passages[index] for index in stretch]
                ):
                    text = request.text
                    messages = planner.messages(text, document.pair, context)
                    if isinstance(vocabulary := planner.vocabulary, SentenceVocabulary):
                        framing = frame(
                            planner.card, vocabulary, document.pair, planner.settings.template
                        )
                        messages[0]["content"] = framing.before + messages[0]["content"]
                    tokens = planner.count(messages)
                    result.requests += 1
                    result.source_tokens += vocabulary.count(text)
                    result.prompt_tokens += tokens
                    result.cacheable_tokens += sent if planner.card.chat else 0
                    result.longest_prompt = max(result.longest_prompt, tokens)
                    result.first_prompt = result.first_prompt or [dict(m) for m in messages]  # type: ignore[arg-type]
                    sent = tokens
                for index in stretch:
                    script.settle(index, Outcome(translation=script.passages[index].text))
            context = script.after(context, turn)
