"""One member of the metrics pool, the last stage of a run."""

import pyarrow as pa

from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import Sample
from docmt.pipelines.evaluation import store
from docmt.pipelines.evaluation.measuring import Job
from docmt.pipelines.evaluation.panel import Panel
from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.replicas.base import Drafts, Replica
from docmt.schemas import arrow


class MetricsReplica(Replica):
    """Adds a column, `statistics`, whose first row has the store's entries for the whole block."""

    stage = "a metric"
    paces = False

    def __init__(self, mailbox: Mailbox, panel: Panel) -> None:
        super().__init__(mailbox)
        self._panel, self._models = panel, Models()

    async def work(self, table: pa.Table, drafts: Drafts) -> pa.Table:
        samples = [Sample.of(document) for document in arrow.from_table(table)]
        entries: dict[bytes, bytes] = {}
        for pair, metrics in self._panel.items():
            for metric in metrics:
                own = [s for s in samples if s.pair == pair and metric.takes(s)]
                entries |= Job(metric, own).run(self._models)
        column = [list(entries.items())] + [[]] * (len(table) - 1)
        return table.append_column("statistics", pa.array(column, pa.list_(store.ENTRY)))

    async def post(self, everything: bool = False) -> None:
        """It keeps pace with the translator, whose progress is the run's."""
