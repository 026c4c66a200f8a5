"""Gets an engine to meet a line's demands: round after round of candidates."""

import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from docmt.actors.language import inflection
from docmt.actors.language.glossary import Glossary
from docmt.actors.language.passage import Passage
from docmt.actors.postedit.demands import Demand, Draft, Finding
from docmt.actors.postedit.insertion import insertions
from docmt.actors.postedit.lines import Line
from docmt.actors.postedit.verification import words_changed
from docmt.actors.translator.checks.candidate import Candidate
from docmt.actors.translator.context import Revision
from docmt.actors.translator.retranslation import Retranslator

Round = Callable[[], Awaitable[list[Candidate]]]

_FURTHER = (4, 12)  # words of the old translation that put a model that strayed back on its way
_STRAY = 2  # words in which it may depart from the draft


def rounds(
    finding: Finding,
    passage: Passage,
    lines: Sequence[Line],
    glossary: Glossary,
    engine: Retranslator,
) -> Iterator[Round]:
    line, first = lines[finding.line], finding.demands[0]
    if engine.is_chat:
        revision = Revision(line.translation, [*dict.fromkeys(d.advice for d in finding.demands)])
        earlier = [each[:2] for each in lines[max(0, finding.line - 1) : finding.line]]
        for temperature in (0, 0.5) if first.rule != "antecedent" and not first.shares else (0,):
            yield partial(engine.revised, passage, revision, earlier, temperature)
        return
    if first.shares:
        yield partial(_weighed, engine, passage, finding.demands)
        return
    draft = None if first.rule == "agreement" else finding.draft  # a suggestion is never forced
    if draft:
        for prefix in dict.fromkeys(_prefixes(draft)):
            yield partial(_continued, engine, passage, prefix, draft)
    if first.rule == "glossary":
        yield from _with_terms(passage, glossary, engine)
    elif draft is None:
        yield partial(engine.best, passage)


def _prefixes(draft: Draft) -> Iterator[str]:
    yield draft.text[: draft.forced]
    rest = inflection.split(draft.text[draft.forced :])
    for count in _FURTHER if rest else ():
        yield draft.text[: draft.forced + rest[:count][-1].end]


async def _continued(
    engine: Retranslator, passage: Passage, prefix: str, draft: Draft
) -> list[Candidate]:
    """The model is to mend what the new words call for, and not to have second thoughts."""
    found = await engine.continued(passage, prefix)
    return [each for each in found if words_changed(draft.text, each.text) <= _STRAY]


async def _weighed(
    engine: Retranslator, passage: Passage, demands: Sequence[Demand]
) -> list[Candidate]:
    """The n-best list with each option's frequency counted in, down to the first other option."""
    language = passage.pair.target

    def prior(candidate: Candidate) -> float:
        total = 0.0
        for shares in filter(None, (demand.shares for demand in demands)):
            used = [shares[o] for o in shares if inflection.count([o], candidate.text, language)]
            total += math.log(max(used, default=min(shares.values()) / 2))
        return total

    ranked = sorted(await engine.best(passage), key=lambda each: -each.score - prior(each))
    return list(takewhile(lambda each: prior(each) == prior(ranked[0]), ranked))


def _with_terms(passage: Passage, glossary: Glossary, engine: Retranslator) -> Iterator[Round]:
    """A sentence-level model takes no orders, but it carries over what is already translated."""
    text, found = passage.text, insertions(passage.text, glossary, passage.pair)
    for each in reversed(found):
        text = text[: each.start] + each.form + text[each.end :]
    mixed = Passage(text, passage.pair, passage.literals)
    yield partial(engine.afresh, mixed)
    yield partial(engine.best, mixed)
    if hidden := [each.form for each in found if each.is_inflected]:  # it cannot change a marker
        yield partial(engine.afresh, Passage(text, passage.pair, (*passage.literals, *hidden)))
