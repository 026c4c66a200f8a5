"""What post-editing needs of a run, before any model loads."""

import logging
from collections.abc import Collection

from docmt.actors import hub
from docmt.actors.postedit.grammar import LANGUAGES, described
from docmt.actors.postedit.installation import missing
from docmt.actors.postedit.sheet import is_open
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.document import Segment
from docmt.schemas.errors import InputError
from docmt.schemas.glossary import SOURCE, TARGET
from docmt.schemas.languages import Pair, base, english_name
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)


def is_to_do(settings: Settings, segment: Segment) -> bool:
    """A translation that is done may still have to be post-edited."""
    if not segment.done:
        return not settings.edits_kept
    return settings.post_edits and is_open(segment, settings.edits_kept)


def uses_engine(settings: Settings) -> bool:
    """`docmt postedit` loads no model unless one is named."""
    return not settings.edits_kept or bool(settings.model or settings.engine or settings.endpoint)


def check(settings: Settings, pairs: Collection[Pair], card: ModelCard | None = None) -> None:
    """Raises `InputError` unless the glossary and the fixes can serve these languages."""
    for fix in {"consistency", "agreement"}.difference(settings.fix):
        if getattr(settings, fix) != Settings.model_fields[fix].default:
            log.warning("--%s has no effect without --fix %s.", fix, fix)
    if settings.glossary and settings.glossary_must_apply:
        _check_glossary(settings, pairs)
    if settings.fix:
        _check_rules(settings, pairs)
        _check_installed(settings, pairs)
        hub.pin(settings.aligner)
    elif settings.glossary and card and not card.chat:
        for pair in (pair for pair in sorted(pairs) if described(pair.target)):
            if messages := [*missing(pair)]:
                log.info(
                    "\n".join(["With these, glossary terms would be fitted in better:", *messages])
                )
            else:
                hub.pin(settings.aligner)


def _check_glossary(settings: Settings, pairs: Collection[Pair]) -> None:
    entries = settings.glossary
    if len({base(pair.target) for pair in pairs}) > 1 and any(TARGET in e.root for e in entries):
        raise InputError(
            "the input has several target languages, and the glossary names none; "
            "head its columns with language codes, such as en and fr"
        )
    if not any(any(entry.pairs(pair)) for pair in pairs for entry in entries):
        languages = sorted({each for entry in entries for each in entry.root} - {SOURCE, TARGET})
        raise InputError(
            f"the glossary has no terms for {' or '.join(map(str, sorted(pairs)))}: "
            f"its languages are {', '.join(languages)}"
        )


def _check_rules(settings: Settings, pairs: Collection[Pair]) -> None:
    lacking = {pair.target for pair in pairs if not described(pair.target)}
    if "agreement" in settings.fix and lacking:
        known, asked = (sorted(map(english_name, tags)) for tags in (LANGUAGES, lacking))
        message = f"--fix agreement has rules for {' and '.join(known)}, not {' or '.join(asked)}"
        if all(pair.target in lacking for pair in pairs):
            raise InputError(message)
        log.warning("%s.", message)


def _check_installed(settings: Settings, pairs: Collection[Pair]) -> None:
    """Names all that is missing at once."""
    served = [p for p in sorted(pairs) if "consistency" in settings.fix or described(p.target)]
    if messages := dict.fromkeys(message for pair in served for message in missing(pair)):
        raise InputError("\n".join(messages))
