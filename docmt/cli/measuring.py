"""The commands that measure."""

from typing import Any

import click

from docmt.cli import parameters, printing
from docmt.cli.options import EvaluationCommand, PromptCommand, ScoringCommand


@click.command(cls=EvaluationCommand)
@parameters.SYSTEMS
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "markdown", "csv", "json"]),
    default="table",
    help="How to print the scores. [default: table]",
)
@parameters.RAY
@parameters.JSON
def evaluate(
    systems: tuple[str, ...], format_: str, on_ray: bool, as_json: bool, **options: Any
) -> None:
    """Score systems, and test each against the first.

    A system is a run folder, JSONL or Parquet; or lines of text, with --reference and, if there
    are any, --source and --documents. The default metrics are bleu, chrf and dbleu.
    """
    from docmt import api
    from docmt.cli.tables import render

    click.echo(render(api.evaluate(systems, on_ray, **options), "json" if as_json else format_))


@click.command(cls=EvaluationCommand)
@parameters.SYSTEMS
@click.option("-o", "--output", "page", required=True, metavar="PAGE.html", help="The page.")
@click.option(
    "--terms/--no-terms",
    default=None,
    help="Seek inconsistent terms in all documents, or none. [default: in the first]",
)
def report(systems: tuple[str, ...], page: str, terms: bool | None, **options: Any) -> None:
    """Write one HTML page with the systems' scores and documents, side by side."""
    from docmt import api

    api.report(systems, page, terms, **options)
    click.echo(f"Open {page} in a browser.", err=True)


@click.command()
@click.argument("grid", metavar="GRID.yaml")
@click.option("-o", "--output", "folder", required=True, metavar="DIR", help="The sweeps' folder.")
@click.option("--data", metavar="DIR", help="Where the test sets are. [default: beside the grid]")
@click.option("--fresh", is_flag=True, help="Start a new dated sweep, to compare with the last.")
@click.option("--dry-run", is_flag=True, help="List the cells; load no weights.")
@parameters.JSON
def sweep(grid: str, folder: str, as_json: bool, **options: Any) -> None:
    """Translate and score a grid of models, strategies and test sets, on Ray.

    The same command again skips the finished cells. Exit status 1 is a significant drop from the
    last sweep, and 3 a failed cell or segment.
    """
    from docmt import api

    printing.sweep(api.sweep(grid, folder, **options), as_json)


@click.group()
def probe() -> None:
    """Test how well context is chosen and used."""


@probe.command(cls=ScoringCommand)
@parameters.INPUTS
@click.option(
    "--scorer",
    multiple=True,
    metavar="LIST",
    help="Any of random, bm25, cosine and pmi, with commas. [default: all]",
)
@click.option("-k", metavar="N", help="The largest K. [default: 6]")
@click.option("--seed", metavar="N", help="Seed of the interleaving. [default: 0]")
@parameters.SCORERS_MODEL
@parameters.JSON
def merged(inputs: tuple[str, ...], scorer: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Interleave documents, and see if scorers pick context from the right one (MergedTED)."""
    from docmt import api

    printing.merged(api.probe_merged(inputs, scorer, **options), as_json)


@probe.command(cls=PromptCommand)
@parameters.INPUTS
@parameters.JSON
def contrastive(inputs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """See if a model prefers the translation that fits the context, with it and without."""
    from docmt import api

    printing.contrastive(api.probe_contrastive(inputs, **options), as_json)


@click.command()
@click.argument("part", type=click.Choice(["comet"]))
def setup(part: str) -> None:
    """Install COMET, for comet, dcomet and slide, into an environment of its own."""
    from docmt.actors.metrics.comet import environment

    click.echo(f"Installing into {environment.folder()}, which takes a few minutes.", err=True)
    environment.set_up()
