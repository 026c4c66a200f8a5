"""The post-editor's work on the CPU. It keeps nothing between jobs but its models."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from docmt.actors import hub
from docmt.actors.postedit import agreement, antecedents, consistency, substitution
from docmt.actors.postedit.desk import Job
from docmt.actors.postedit.toolkit import Toolkit
from docmt.schemas.errors import explaining_failure
from docmt.schemas.languages import Pair

Task = Callable[[Sequence[Sequence[Any]], Pair, Toolkit], list[list[Any]]]


def _align(documents: Sequence[Sequence[Any]], pair: Pair, tools: Toolkit) -> list[list[Any]]:
    """For each pair of a source's words and a translation's, the places of the linked ones."""
    links = iter(tools.link([words for own in documents for words in own]))
    return [[[link[:2] for link in next(links)] for _ in own] for own in documents]


TASKS: dict[str, Task] = {
    "glossary": substitution.drafts,
    "restrictive": partial(consistency.find, restrictive=True),
    "probabilistic": partial(consistency.find, restrictive=False),
    "agreement": agreement.find,
    "antecedents": antecedents.find,
    "align": _align,
    "verify": agreement.are_unbroken,
}


class Editor:
    def __init__(self, aligner: hub.Model) -> None:
        self.tools = Toolkit(aligner)

    def work(self, jobs: Sequence[Job]) -> list[list[Any]]:
        """Jobs of one kind share their batches."""
        kinds = defaultdict(list)
        for number, job in enumerate(jobs):
            kinds[job.task, job.pair].append(number)
        results: dict[int, list[Any]] = {}
        with explaining_failure("post-editing"):
            for (task, pair), numbers in kinds.items():
                found = TASKS[task]([jobs[n].items for n in numbers], pair, self.tools)
                results.update(zip(numbers, found, strict=True))
        return [results[number] for number in range(len(jobs))]

    def close(self) -> None:
        self.tools.close()
