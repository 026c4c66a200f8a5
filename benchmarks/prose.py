"""English that nothing was tuned on and every machine has: the standard library's docstrings."""

import ast
import re
import sysconfig
from pathlib import Path

_SENTENCE = re.compile(r"(?:^|(?<=\. ))[A-Z][a-z]*(?:,? [A-Za-z'-]+){5,40}\.(?= |$)")
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
_PAGE = 20  # sentences


def _modules():
    """The sentences of each, none of them twice."""
    library, seen = Path(sysconfig.get_path("stdlib")), set()
    for path in sorted(library.rglob("*.py")):
        if not any("test" in part or "-packages" in part for part in path.parts):
            nodes = (
                n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, _DOCUMENTED)
            )
            texts = (" ".join((ast.get_docstring(node) or "").split()) for node in nodes)
            found = dict.fromkeys(s for t in texts for s in _SENTENCE.findall(t) if s not in seen)
            seen.update(found)
            yield list(found)


def documents(sentences):
    """Of one to five pages. If the library runs out, its sentences come again, numbered."""
    own = [sentence for module in _modules() for sentence in module]
    rounds = range(sentences // len(own) + 1)
    text = [f"In step {n}, {s[0].lower()}{s[1:]}" if n else s for n in rounds for s in own]
    start = number = 0
    while start < sentences:
        end = min(start + _PAGE * (1 + number % 5), sentences)
        yield {"id": number, "source_lang": "en", "target_lang": "de", "segments": text[start:end]}
        start, number = end, number + 1
