"""sacrebleu's tokenizers, chosen by the script of the target language."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain

from sacrebleu.metrics import BLEU

from docmt.actors import extras
from docmt.schemas.languages import script

_BY_SCRIPT = {
    **dict.fromkeys(["Hans", "Hant"], "zh"),
    "Jpan": "ja-mecab",
    "Kore": "ko-mecab",
    **dict.fromkeys(["Thai", "Laoo", "Khmr", "Mymr", "Tibt"], "char"),  # no spaces between words
}


def tokenizer_name(language: str, chosen: str | None = None) -> str:
    name = chosen or _BY_SCRIPT.get(script(language), "13a")
    if name.endswith("mecab"):
        extras.require("mecab", f"BLEU's tokenizer {name}")
    return name


@cache
def tokenizer(name: str) -> Callable[[str], list[str]]:
    split: Callable[[str], str] = BLEU(tokenize=name).tokenizer
    split_word = lru_cache(maxsize=1 << 18)(lambda w: [w] if w.isalnum() else split(w).split())

    def tokens(text: str) -> list[str]:
        # 13a's rules never reach across a space, so a word that recurs need not be split again.
        if name == "13a":
            return list(chain.from_iterable(map(split_word, text.rstrip().split(" "))))
        return split(text.rstrip()).split()

    return tokens
