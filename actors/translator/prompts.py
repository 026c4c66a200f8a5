"""Chat prompts. What changes least comes first, so that a conversation only ever grows."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from docmt.actors.language.protection import CONTROL_TOKEN
from docmt.actors.translator.context import Background, Context
from docmt.actors.translator.engines.interface import Message
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import TranslationSettings

# A word joiner after its first character keeps any tokenizer from reading a control token.
_JOINER = "\u2060"
_DISARMED = re.compile(rf"(?<=[<\[]){_JOINER}")


class Prompter:
    def __init__(
        self, settings: TranslationSettings, system_role: bool, reserved: Sequence[str]
    ) -> None:
        self._settings = settings
        self._system_role = system_role and settings.context_in != "user"
        self._control = regex.compile(rf"{CONTROL_TOKEN}|\L<reserved>", reserved=[*reserved, "<s>"])
        self._fill = lru_cache(maxsize=32768)(self._fill_template)

    def _fill_template(
        self, template: str, pair: Pair, text: str = "", translation: str = ""
    ) -> str:
        text, translation = (self._control.sub(_disarm, part) for part in (text, translation))
        return template.format(**pair.slots(), text=text, translation=translation)

    def messages(
        self, text: str, pair: Pair, context: Context, remind: bool = False
    ) -> list[Message]:
        template, place = self._settings.template, self._settings.context_in
        system = [
            self._fill(template.system, pair),
            self._fill("{text}", pair, self._settings.instructions or ""),
        ]
        if context.glossary:
            entries = (f"{term.source} = {' / '.join(term.targets)}" for term in context.glossary)
            system.append(self._fill(template.glossary, pair, "\n".join(entries)))
        document = context.document and self._fill(template.document, pair, context.document)
        shown = [*context.examples, *context.pairs]
        if place == "turns":
            *asides, aside = self._asides(
                [*(s.background for s in shown), context.background], pair
            )
            asks = [
                [*own, self._fill(template.user, pair, each.source)]
                for each, own in zip(shown, asides, strict=True)
            ]
            asks.append(aside)
            asks[len(context.examples)].insert(0, document)
            answers = [self._fill("{text}", pair, each.translation) for each in shown]
        else:
            blocks = [self._fill(template.pair, pair, s.source, s.translation) for s in shown]
            blocks.insert(len(context.examples), document)
            system += blocks
            asks, answers = list(self._asides([context.background], pair)), []
        if revision := context.revision:
            points = "\n".join(f"- {point}" for point in revision.points)
            asks[-1] += [self._fill(template.revision, pair, points, revision.translation)]
        asks[-1] += [self._fill(template.reminder, pair) if remind else ""]
        asks[-1] += [self._fill(template.user, pair, text)]

        messages: list[Message] = []
        if not self._system_role:
            asks[0][:0] = system
        elif any(system):
            messages.append({"role": "system", "content": _paragraphs(system)})
        for ask, answer in zip(asks, [*answers, None], strict=True):
            messages.append({"role": "user", "content": _paragraphs(ask)})
            if answer is not None:
                messages.append({"role": "assistant", "content": answer})
        return messages

    def _asides(self, backgrounds: Sequence[Background | None], pair: Pair) -> Iterator[list[str]]:
        """The wording of each turn's background. A section is named only where it begins."""
        template, section = self._settings.template, ""
        for background in backgrounds:
            note, title = background or ("", "")
            own = [self._fill(template.section, pair, title)] if title and title != section else []
            yield [*own, self._fill(template.note, pair, note)] if note else own
            section = title


def _paragraphs(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _disarm(token: regex.Match[str]) -> str:
    return token[0][0] + _JOINER + token[0][1:]


def rearm(reply: str) -> str:
    """Give the control tokens that a reply copied from the source their own spelling back."""
    return _DISARMED.sub("", reply)
