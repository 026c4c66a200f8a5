"""Puts a source's tags into a translation that has lost or muddled them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import regex

from docmt.actors.language.scripts import UNSPACED
from docmt.actors.language.splitting import Range
from docmt.actors.language.tags import TAG, closing

_WORD = regex.compile(rf"(?V1)[{UNSPACED}]\p{{M}}*|[\w--[{UNSPACED}]]+|\S")
_SPARE_SPACES = regex.compile(r"(?<= )(</?g\d+>|<m\d+/>)? +")  # where a tag has been


@dataclass
class _Node:
    tag: str
    start: int
    end: int
    """In the source without its tags."""
    children: list["_Node"] = field(default_factory=list)
    wanted: Range = (0, 0)
    """In the translation without its tags."""
    has_mark: bool = False


class Retagging:
    """The result is sound whatever the links are, provided that there is a word for each pair."""

    def __init__(self, source: str, translation: str) -> None:
        self._source, self._root = _tree(source)
        self._plain, self._found = "", dict[str, int]()
        for number, part in enumerate(TAG.split(translation)):
            if number % 2 == 0:
                self._plain += part
            elif part.startswith("<x"):
                self._found.setdefault(part, len(self._plain))
        self._theirs, self._ours = (
            [word.span() for word in _WORD.finditer(text)] for text in (self._source, self._plain)
        )
        self._starts = [start for start, _ in self._ours]
        self._links: dict[int, list[int]] = defaultdict(list)
        self._linked: set[int] = set()
        self.is_a_guess = False
        """Some pair had no linked word, and was placed by its position alone."""

    @property
    def words(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """For an aligner."""
        return (
            tuple(self._source[a:b] for a, b in self._theirs),
            tuple(self._plain[a:b] for a, b in self._ours),
        )

    def by(self, links: Iterable[tuple[int, int]]) -> str:
        for theirs, ours in links:
            self._links[theirs].append(ours)
            self._linked.add(ours)
        for node in self._root.children:
            self._locate(node)
        return _SPARE_SPACES.sub(r"\1", self._fill(self._root, 0, len(self._plain))).strip(" ")

    def _locate(self, node: _Node) -> None:
        for child in node.children:
            self._locate(child)
        node.has_mark = node.tag[1] == "m" or any(child.has_mark for child in node.children)
        first, last = (bisect_left(self._theirs, (edge,)) for edge in (node.start, node.end))
        if node.tag in self._found:
            node.wanted = (self._found[node.tag],) * 2
        elif node.start == node.end or not self._ours:
            node.wanted = (self._cut(node.start, first),) * 2
        else:
            first -= first == last and first > 0  # it lies inside a word
            start, end = self._stretch(
                {j for i in range(first, last) for j in self._links[i]}, node
            )
            kept = [child.wanted[0] for child in node.children if child.tag in self._found]
            node.wanted = min([start, *kept]), max([end, *kept])

    def _in_proportion(self, place: int) -> int:
        """The word that stands as far into the translation."""
        at = place * len(self._plain) // max(1, len(self._source))
        return max(0, bisect_right(self._starts, at) - 1)

    def _stretch(self, own: set[int], node: _Node) -> Range:
        """The run of words with most links into the pair, and fewest to elsewhere."""
        if not own:
            self.is_a_guess = True
            first, last = self._in_proportion(node.start), self._in_proportion(node.end - 1)
            return self._ours[first][0], self._ours[last][1]
        best, score, first = (0.0, 0, 0), 0.0, 0
        for word in range(min(own), max(own) + 1):
            if score <= 0:
                score, first = 0, word
            score += 1 if word in own else -0.7 if word in self._linked else -0.2
            best = max(best, (score, first, word), key=lambda run: run[0])
        return self._ours[best[1]][0], self._ours[best[2]][1]

    def _cut(self, place: int, following: int) -> int:
        """Beside the translation of the word that the tag clings to."""
        if not self._ours or not self._source[place:].strip():
            return len(self._plain)
        clings_left = bool(self._source[place - 1 : place].strip())
        if linked := self._links.get(following - clings_left):
            return self._ours[max(linked)][1] if clings_left else self._ours[min(linked)][0]
        return self._ours[self._in_proportion(place - clings_left)][clings_left]

    def _fill(self, node: _Node, start: int, end: int) -> str:
        children = sorted(node.children, key=lambda child: child.wanted)
        in_order = iter(child for child in node.children if child.has_mark)
        children = [next(in_order) if child.has_mark else child for child in children]
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        words = [word for word in self._ours[first:last] if self._plain[word[0]].isalnum()]
        needs = [_words_needed(child, self._source) for child in children]
        parts, later = [], sum(needs)
        for child, need in zip(children, needs, strict=True):
            later -= need
            free = bisect_left(words, (start,))
            spare = max(min(free + need, len(words)), len(words) - later)
            most = words[spare][0] if later and spare < len(words) else end
            a, b = (min(max(edge, start), most) for edge in child.wanted)
            if need and free < spare:
                at = max(free, min(bisect_left(words, (a,)), spare - need))
                a, b = min(a, words[at][0]), max(b, words[min(at + need, spare) - 1][1])
            parts += [self._plain[start:a], self._written(child, a, b)]
            start = b
        return "".join(parts) + self._plain[start:end]

    def _written(self, node: _Node, start: int, end: int) -> str:
        if node.tag.startswith("<g"):
            if not _words_needed(node, self._source):
                return (
                    node.tag
                    + self._fill(node, start, start)
                    + closing(node.tag)
                    + self._plain[start:end]
                )
            return node.tag + self._fill(node, start, end) + closing(node.tag)
        lost_word = node.tag.startswith("<x") and node.tag not in self._found
        before = " " * (lost_word and bool(self._plain[start - 1 : start].strip()))
        after = " " * (lost_word and self._plain[start : start + 1].isalnum())
        return before + node.tag + after + self._plain[start:end]


def _words_needed(node: _Node, source: str) -> int:
    has_words = any(map(str.isalnum, source[node.start : node.end]))
    return max(has_words, sum(_words_needed(child, source) for child in node.children))


def _tree(source: str) -> tuple[str, _Node]:
    plain, open_ = "", [_Node("", 0, 0)]
    for number, part in enumerate(TAG.split(source)):
        if number % 2 == 0:
            plain += part
        elif part.startswith("</"):
            open_.pop().end = len(plain)
        else:
            open_[-1].children.append(node := _Node(part, len(plain), len(plain)))
            open_ += [node] * part.startswith("<g")
    return plain, open_[0]
