"""What site generators add to Markdown, hidden from its parser character for character."""

import re

ATOM, WALL, ATTRIBUTES = HIDDEN = "\ue000\ue001\ue002"

_TEMPLATE = r"\{\{[^\n]{0,500}?\}\}|\{%[^\n]{0,500}?%\}"
_BRACES = r"\{(?:[^{}]|\{[^{}]{0,2000}+\}){0,2000}+\}"
_KINDS = {
    WALL: (
        r"\{\{[<%] *highlight\b(?s:.){0,20000}?/highlight *[>%]\}\}",  # Hugo
        r"\{%-? *highlight\b(?s:.){0,20000}?endhighlight *-?%\}",  # Jekyll
        r"\A\{\s*\"(?s:.){0,20000}?\n\}",  # front matter in JSON
        r"^import\b[^;'\"]{1,2000}?from ['\"].*|^export (?:const|default|function) .*",  # MDX
        r"\{/\*(?s:.){0,2000}?\*/\}",
        rf"<[A-Z][\w.]*\s[^<>{{]{{0,500}}+{_BRACES}(?:[^<>{{]|{_BRACES}){{0,500}}+>",
        r"^:::+ +\w+\.[\w.]+\r?(?:\n[ \t]+\S.*)*",  # mkdocstrings
        r"^[ \t]*(?::::|///|--8<--|\[\[?_?TOC).*|^\*\[[^\]\n]+\]:",
        rf"^[ \t]*(?:{_TEMPLATE})[ \t\r]*$",
    ),
    ATTRIBUTES: (r"\{:[^{}\n]{1,300}\}|(?<=[)\]])\{ *[.#][^{}\n]{1,300}\}",),
    ATOM: (
        _TEMPLATE,
        r"\\[(\[](?=[^\n\])]{0,500}?[\\^_=+][^)\]])[^\n]{1,500}?\\[)\]]",
        r"^\\\[\r?\n(?s:.){1,2000}?\\\]",
        r"(?<![\w:]):[a-z][\w+-]{1,60}:(?![\w:])|(?<![\w+])\+\+\w[\w+-]{0,60}\+\+",
        r"\[\[[^\[\]\n]{1,200}\]\](?![(\[])|\[-?@[^\[\]\n]{1,200}\](?![(\[:])",
    ),
}
_SYNTAX = re.compile("|".join(f"({'|'.join(own)})" for own in _KINDS.values()), re.MULTILINE)
_BOX = re.compile(r'(?m)^([ \t]*)((?:!!!|\?\?\?\+?|===[!+]?) +(?=[\w"])[^"\r\n]*"?)([^"\r\n]*)("?)')


def hidden(source: str) -> str:
    """An admonition or a tab becomes a list item, whose indented body is no longer code."""

    def hide(found: re.Match[str]) -> str:
        kind = list(_KINDS)[(found.lastindex or 1) - 1]
        return re.sub(r"\S" if kind == WALL else r"[^\r\n]", kind, found[0])

    def as_item(box: re.Match[str]) -> str:
        indent, opener, title, quote = box.groups()
        return f"{indent}-   {WALL * (len(opener) - 4)}{title}{WALL * len(quote)}"

    return _BOX.sub(as_item, _SYNTAX.sub(hide, source))
