"""Lays a strategy over a document, for one model. It needs the tokenizer, but no weights."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from docmt.actors.language.glossary import Glossary
from docmt.actors.language.pairing import ends_a_sentence
from docmt.actors.language.passage import Passage
from docmt.actors.translator import paragraphs
from docmt.actors.translator.admission import Need
from docmt.actors.translator.background import background_of, shows_background
from docmt.actors.translator.context import Background, Context, Exchange
from docmt.actors.translator.cutting import Cutter
from docmt.actors.translator.engines.interface import Message
from docmt.actors.translator.inputs import Composer, Input
from docmt.actors.translator.models import families
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.actors.translator.plan import Conversation, Outline
from docmt.actors.translator.prompts import Prompter
from docmt.actors.translator.strategies import STRATEGIES, follows_context, strategy_name
from docmt.schemas.document import Document, Segment
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair, base
from docmt.schemas.settings.translation import Settings

_LONGEST_SENTENCE = 160  # tokens; sentence-level models saw few longer ones, and drop their ends
_LONGEST_SEGMENT = 1024
_LONGEST_INPUT = 400  # tokens, with context or background, as Alsuhaibani et al. found best
_PREFIX_TOKENS = 24
_ROLE_TOKENS = 5  # what a chat template puts around a message


class Planner:
    def __init__(self, card: ModelCard, settings: Settings, vocabulary: Vocabulary) -> None:
        self.card, self.settings, self.vocabulary = card, settings, vocabulary
        self.strategy = strategy_name(settings, card)
        self.by_paragraph = self.strategy == "paragraph"
        self.shows_background = shows_background(settings, card)
        if card.chat:
            system_role = families.chat_family(card).system_role
            self._prompter = Prompter(settings, system_role, vocabulary.reserved)
            self._longest = min(settings.window or _LONGEST_SEGMENT, card.context_length // 8)
        else:
            self._longest = min(_LONGEST_SENTENCE, card.context_length // 3)
            learned = card.form.settings if card.form else {}
            pairs_in = learned.get("context_in") if STRATEGIES[self.strategy].shows_pairs else None
            most = min(settings.context_length or _LONGEST_INPUT, card.context_length)
            self._composer = Composer(
                vocabulary, most - _PREFIX_TOKENS, self.shows_background, pairs_in
            )
        if self.by_paragraph:
            most = card.context_length // (8 if card.chat else 2)
            self._longest = min(settings.window or paragraphs.MOST_TOKENS, most)
        self.cutter = Cutter(vocabulary.count, self._longest, card.chat, self.by_paragraph)
        self._turn_tokens = vocabulary.count(settings.template.user) + 2 * _ROLE_TOKENS
        self.opening = cache(self._opening)
        self.glossary = cache(partial(Glossary, settings.glossary if card.chat else ()))
        """The terms that can be put into prompts."""

    def _opening(self, pair: Pair) -> Context:
        """What every turn for this pair shows. Raises `InputError` if the pair cannot be served."""
        if isinstance(self.vocabulary, SentenceVocabulary):
            families.frame(self.card, self.vocabulary, pair, self.settings.template)
        else:
            families.check_chat_pair(self.card, pair)
        examples = [
            Exchange(example.source, example.translation)
            for example in self.settings.examples
            if base(example.source_lang or pair.source) == base(pair.source)
            and base(example.target_lang or pair.target) == base(pair.target)
        ]
        if STRATEGIES[self.strategy].k_examples:
            if len(examples) < self.settings.k:
                raise InputError(
                    f"--strategy {self.strategy} shows -k {self.settings.k} examples, but "
                    f"--examples has {len(examples)} for {pair}"
                )
            examples = examples[: self.settings.k]
        opening = Context(examples)
        if self.card.chat and self._room(pair, opening) < self.card.context_length // 3:
            raise InputError(
                f"the instructions and examples leave too little of the model's context of "
                f"{self.card.context_length} tokens; shorten them, or raise --context-length"
            )
        return opening

    def _room(self, pair: Pair, opening: Context) -> int:
        wording = self.vocabulary.count(self.settings.template.document)
        return self.card.context_length - self.count(self.messages("", pair, opening)) - wording

    def count(self, messages: list[Message]) -> int:
        roles = _ROLE_TOKENS * len(messages) if self.card.chat else 0
        return roles + sum(self.vocabulary.count(message["content"]) for message in messages)

    def messages(
        self, text: str, pair: Pair, context: Context, remind: bool = False
    ) -> list[Message]:
        return self.prompt(text, pair, context, remind)[0]

    def prompt(
        self, text: str, pair: Pair, context: Context, remind: bool
    ) -> tuple[list[Message], str]:
        """The messages, and what the reply is made to begin with."""
        if self.card.chat:
            return self._prompter.messages(text, pair, context, remind), ""
        shown, forced = self.compose(text, context)
        return [{"role": "user", "content": shown}], forced

    def compose(self, text: str, context: Context) -> Input:
        """For a sentence-level model."""
        return self._composer.compose(text, context)

    def background(self, segments: Sequence[Segment], pair: Pair) -> Background | None:
        if not (self.shows_background and any(s.note or s.section for s in segments)):
            return None
        most = min(_LONGEST_SEGMENT, self.card.context_length // (8 if self.card.chat else 1))
        return background_of(segments, pair.source, self.settings, self.vocabulary.count, most)

    def _background_tokens(self, segment: Segment, pair: Pair) -> int:
        if not (self.card.chat and (background := self.background([segment], pair))):
            return 0
        wording = self.settings.template.note, self.settings.template.section
        shown = (own + text for own, text in zip(wording, background, strict=True) if text)
        return sum(map(self.vocabulary.count, shown))

    def strategy_for(self, document: Document) -> str:
        follows = self.strategy == "auto" and follows_context(document, self.settings)
        return "retrieval" if follows else self.strategy

    def plan(self, document: Document, passages: list[Passage]) -> Iterator[Conversation]:
        worded = [index for index, passage in enumerate(passages) if passage.has_words]
        if not worded:
            return iter(())
        pair = document.pair
        room = self._room(pair, self.opening(pair))
        outline = Outline(
            segments=worded,
            texts=[passage.text for passage in passages],
            language=pair.source,
            retrieved=[segment.context for segment in document.segments],
            tokens=lambda index: self.vocabulary.count(passages[index].text),
            room=room - min(room // 4, self._glossary_tokens(passages)),
            turn_tokens=self._turn_tokens,
            longest=self._longest,
            settings=self.settings,
            background_tokens=lambda index: self._background_tokens(document.segments[index], pair),
            sentences=lambda index: len(passages[index].sentences()),
            runs_on=lambda index: self._runs_on(*document.segments[index : index + 2]),
        )
        return STRATEGIES[self.strategy_for(document)].plan(outline)

    def _runs_on(self, segment: Segment, following: Segment) -> bool:
        """Segments without paragraph numbers count as one paragraph, unless each is one."""
        if segment.paragraph is None and self.settings.unit == "paragraph":
            return False
        facts = ("paragraph", "section", *(["note"] if self.shows_background else []))
        alike = all(getattr(segment, name) == getattr(following, name) for name in facts)
        return alike and ends_a_sentence(segment.source.strip())

    def need(
        self, conversation: Conversation, passages: list[Passage], segments: Sequence[Segment]
    ) -> Need:
        """The cache space of a conversation at its end. The opening is shared, so it is free."""
        if not self.card.chat:
            return Need()
        own, shown = (
            sum(min(self.vocabulary.count(passages[i].text), 2 * self._longest) for i in indices)
            for indices in (conversation.segments, conversation.context)
        )
        wording = self._turn_tokens * (len(conversation.turns) + len(conversation.context))
        wording += self._glossary_tokens([passages[i] for i in conversation.segments])
        pair = passages[0].pair
        wording += sum(self._background_tokens(segments[i], pair) for i in conversation.segments)
        return Need(wording + own * (1 + conversation.primed) + shown, own + shown)

    def _glossary_tokens(self, passages: list[Passage]) -> int:
        terms = self.glossary(passages[0].pair).terms_in(passage.text for passage in passages)
        if not terms:
            return 0
        lines = (" = ".join([term.source, *term.targets]) for term in terms)
        return self.vocabulary.count("\n".join([self.settings.template.glossary, *lines]))
