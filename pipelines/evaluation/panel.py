"""The panel: which metrics score each pair of languages. Choosing it loads no weights."""

import logging
from collections.abc import Collection, Iterable, Sequence

from docmt.actors.metrics import metric_class
from docmt.actors.metrics.interface import Inapplicable, Metric
from docmt.actors.metrics.sample import Sample
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings

log = logging.getLogger(__name__)

Panel = dict[Pair, list[Metric]]


def default_metrics(referenced: Collection[Pair]) -> tuple[str, ...]:
    return ("bleu", "chrf", "dbleu") if referenced else ("omissions",)


def panel_for(
    samples: Sequence[Sample], settings: MetricSettings, also: Iterable[str] = ()
) -> Panel:
    """For a command that does nothing but score. `also` joins the default metrics, if it can."""
    referenced = {sample.pair for sample in samples if sample.has_references}
    names = settings.metrics or default_metrics(referenced)
    pairs = dict.fromkeys(sample.pair for sample in samples)
    has_sources = any(any(sample.sources) for sample in samples)
    extra = [name for name in also if name not in names and not settings.metrics]
    return choose_panel([*names, *extra], settings, pairs, referenced, has_sources, needed=names)


def choose_panel(
    names: Iterable[str],
    settings: MetricSettings,
    pairs: Collection[Pair],
    referenced: Collection[Pair],
    has_sources: bool = True,
    needed: Collection[str] = (),
) -> Panel:
    """A metric is left out where it does not apply. If it is `needed`, it must apply somewhere."""
    panel: Panel = {pair: [] for pair in pairs}
    for name, kind in [(name, metric_class(name)) for name in names]:
        refusals = {}
        for pair in pairs:
            try:
                if kind.needs_references and pair not in referenced:
                    raise Inapplicable(f"{name} needs references: in the input, or by --reference")
                if kind.needs_sources and not has_sources:
                    raise Inapplicable(f"{name} needs the source; give --source")
                panel[pair].append(kind(name, pair, settings))
            except Inapplicable as error:
                refusals[pair] = error
        for pair, refusal in refusals.items():
            if name in needed and len(refusals) == len(pairs):
                raise refusal
            log.warning("Not scored, for %s: %s.", pair, refusal)
    return panel
