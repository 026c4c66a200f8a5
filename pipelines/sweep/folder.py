"""The files of a series of sweeps.

    results/SWEEP.parquet                   a row for each cell and metric
    sweeps/SWEEP/TEST_SET/KEY/NAME.jsonl    a finished cell's documents
    sweeps/SWEEP/TEST_SET/report.html
    statistics/*.rows                       what the metrics have measured

A sweep is named after the time at which it began.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pyarrow as pa

from docmt.actors.metrics.sample import Sample
from docmt.pipelines.evaluation.reading import Samples
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.storage import Location
from docmt.pipelines.sweep.cells import Task
from docmt.pipelines.writing.run_folder import read_rows, write_rows
from docmt.schemas.document import Document
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.scores import Result

_NAME = "%Y-%m-%dT%H%M%S.%fZ"
_TYPES = {
    **dict.fromkeys(["documents", "segments", "failed_segments"], pa.int64()),
    **dict.fromkeys(["score", "low", "high", "delta", "p_value"], pa.float64()),
    **dict.fromkeys(["previous_score", "drop_p_value"], pa.float64()),
    **dict.fromkeys(["lower_is_better", "significant", "dropped"], pa.bool_()),
}
_JSON = ("details", "settings")
_SCHEMA = pa.schema([(name, _TYPES.get(name, pa.string())) for name in Result.model_fields])


class SweepFolder:
    def __init__(self, location: Location, fresh: bool) -> None:
        """Goes on with the last sweep. So does `fresh`, if that was cut short within a day."""
        self.location = location
        self.statistics = location / "statistics"
        if location.exists() and not (location.is_folder() and self._is_ours()):
            raise InputError(f"{location} exists and holds no sweeps; choose another with -o")
        begun = (location / "sweeps").files(recursive=True)
        last = max((file.parent.name for file in begun if file.name == "@begun"), default="")
        now = datetime.now(UTC)
        recent = last > (now - timedelta(days=1)).strftime(_NAME)
        cut_short = recent and not self._results(last).exists()
        self.name = last if last and (cut_short or not fresh) else now.strftime(_NAME)

    def _is_ours(self) -> bool:
        return (self.location / "sweeps").exists() or not self.location.files(recursive=True)

    @contextmanager
    def begun(self) -> Iterator[None]:
        """Holds a local folder against a second command."""
        with self.location.locked():
            with (self.location / "sweeps" / self.name / "@begun").create():
                pass
            yield

    def cell(self, task: Task) -> str:
        """The key alone tells cells apart. The name is for `evaluate` and `report` to show."""
        folder = f"sweeps/{self.name}/{task.cell.test_set}/{task.key}"
        saved = [f.name for f in (self.location / folder).files() if f.name.endswith(".jsonl")]
        name = re.sub(r"^\W|[^\w .=#+-]", "_", task.cell.name)[:60]
        return f"{folder}/{saved[0] if saved else f'{name}.jsonl'}"

    def report(self, test_set: str) -> Location:
        return self.location / "sweeps" / self.name / test_set / "report.html"

    def samples(self, file: str) -> list[Sample]:
        lines = InputFile(self.location / file, file).lines("utf-8")
        try:
            return Samples.of(
                file, map(Sample.of, map(Document.model_validate_json, lines))
            ).samples
        except ValueError:
            raise DocmtError(f"{self.location / file} is damaged; delete it") from None

    def _results(self, name: str) -> Location:
        return self.location / "results" / f"{name}.parquet"

    def results(self) -> list[Result]:
        """Of all the sweeps, oldest first."""
        files = (f for f in (self.location / "results").files() if f.name.endswith(".parquet"))
        rows = (row for file in files for row in read_rows(file).to_pylist())
        return [Result(**row | {name: json.loads(row[name]) for name in _JSON}) for row in rows]

    def write_results(self, results: Sequence[Result]) -> None:
        rows = [r.model_dump() | {n: json.dumps(getattr(r, n)) for n in _JSON} for r in results]
        write_rows(self._results(self.name), pa.Table.from_pylist(rows, _SCHEMA))
