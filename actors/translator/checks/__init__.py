"""No reply is trusted. A repair, a ground for rejection or a doubt is one line in a table here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from docmt.actors.language.passage import Passage
from docmt.actors.translator.checks import chatter, completeness, fidelity, language, leaks
from docmt.actors.translator.checks.candidate import Candidate

Check = Callable[[Candidate], bool]

REPAIRS: list[Callable[[str, Passage], str]] = [
    chatter.without_thoughts,
    chatter.without_control_tokens,
    chatter.without_preamble,
    chatter.without_note,
    chatter.unwrapped,
    fidelity.with_protected_text,
]

CUT_OFF = "cut off"
FEWER_SENTENCES = "fewer sentences"
PROTECTED_TEXT_CHANGED = "protected text changed"
WITHOUT_NOTE = "translated without its note"
UNWRITABLE = "character outside the vocabulary"

REJECTIONS: dict[str, Check] = {
    CUT_OFF: completeness.cut_off,
    "empty": completeness.empty,
    "background leaked": leaks.background,
    "marks of the input": leaks.marks,
    "too long": completeness.too_long,
    "too short": completeness.too_short,
    "loop": completeness.loops,
    "repeats the previous translation": completeness.repeats_previous,
    "new line break": chatter.new_line_break,
    "backticks or control tokens": chatter.stray_syntax,
    "refusal": chatter.refuses,
    "talks of translating": chatter.talks_of_translating,
    "answers the question": chatter.answers,
    "source echoed": language.echoes,
    "foreign script": language.foreign_script,
    "wrong language": language.wrong_language,
    PROTECTED_TEXT_CHANGED: fidelity.protected_text_changed,
    UNWRITABLE: language.unwritable,
}

DOUBTS: dict[str, Check] = {
    "rather short": completeness.rather_short,
    FEWER_SENTENCES: completeness.fewer_sentences,
    "question lost": chatter.question_lost,
    "number missing": fidelity.number_missing,
    "same as the source": language.maybe_untranslated,
}


@dataclass(frozen=True, slots=True)
class Verdict:
    text: str
    rejection: str | None = None
    doubts: tuple[str, ...] = ()


def repair(text: str, source: Passage) -> str:
    text = text.strip()
    for step in REPAIRS:
        text = step(text, source).strip()
    return text


def judge(reply: Candidate) -> Verdict:
    """Repair what can be repaired with certainty, then check what is left."""
    reply = replace(reply, text=repair(reply.text, reply.source))
    for reason, applies in REJECTIONS.items():
        if applies(reply):
            return Verdict(reply.text, reason)
    return Verdict(reply.text, None, tuple(doubt for doubt, has in DOUBTS.items() if has(reply)))
