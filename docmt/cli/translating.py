"""The commands that translate, and those that are one stage of it."""

import sys
from pathlib import Path
from typing import Any

import click

from docmt.cli import parameters, printing
from docmt.cli.options import (
    PosteditCommand,
    ScoringCommand,
    ServerCommand,
    SettingsCommand,
    TermsCommand,
)


@click.command(cls=SettingsCommand)
@parameters.INPUTS
@parameters.OUTPUT
@parameters.DRY_RUN
@parameters.JSON
def translate(
    inputs: tuple[str, ...], output: str | None, dry_run: bool, as_json: bool, **options: Any
) -> None:
    """Translate files, folders or stdin (-) in this process."""
    from docmt import api

    if dry_run:
        return printing.forecast(api.forecast(inputs, **options), as_json)
    to_stdout = output in (None, "-")
    summary = api.translate_files(inputs, output, as_jsonl=as_json and to_stdout, **options)
    return printing.summary(summary, as_json and not to_stdout)


@click.command(cls=SettingsCommand)
@parameters.INPUTS
@click.option("-o", "--output", "run", metavar="RUN", help="The run folder.")
@click.option("--job/--no-job", help="On a cluster: run as a Ray job, which outlives this command.")
@parameters.DRY_RUN
@parameters.JSON
def translate_corpus(
    inputs: tuple[str, ...],
    run: str | None,
    job: bool,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Translate a corpus on Ray, into a run folder.

    Ray is embedded, or the cluster at RAY_ADDRESS. The same command again resumes the run.
    """
    from docmt import api

    if dry_run:
        return printing.forecast(api.forecast(inputs, on_ray=True, **options), as_json)
    if run is None:
        raise click.UsageError("name the run folder with -o")
    return printing.summary(api.translate_corpus(inputs, run, job, **options), as_json)


@click.command(hidden=True)
@click.argument("file", type=click.Path(path_type=Path))
def run_order(file: Path) -> None:
    """What the Ray job of translate-corpus runs."""
    from docmt.pipelines.on_ray.order import Order

    order = Order.take_up(file)
    from docmt import api

    summary = api.translate_corpus(order.inputs, order.run, **order.options)
    click.echo(summary.model_dump_json())
    sys.exit(0 if summary.flawless else 3)


@click.command()
@click.argument("run")
@parameters.OUTPUT
@parameters.JSON
def export(run: str, output: str | None, as_json: bool) -> None:
    """Write a run as JSONL, Parquet, or its input's own format."""
    from docmt import api

    to_stdout = output in (None, "-")
    summary = api.export(run, output, as_jsonl=as_json and to_stdout)
    printing.summary(summary, as_json and not to_stdout, with_speed=False)


@click.command(cls=ScoringCommand)
@parameters.INPUTS
@click.option("-o", "--output", metavar="OUT", help="A JSONL or Parquet file. [default: stdout]")
@parameters.RAY
@click.option("--retranslate", is_flag=True, default=None, help="Discard the input's translations.")
@parameters.SCORERS_MODEL
@parameters.JSON
def retrieve(
    inputs: tuple[str, ...], output: str | None, on_ray: bool, as_json: bool, **options: Any
) -> None:
    """Fill in each segment's context, and translate nothing.

    The translating commands use the output as it stands.
    """
    from docmt import api

    result = api.retrieve(inputs, output, on_ray, **options)
    printing.retrieved(result, as_json and output not in (None, "-"))


@click.command(cls=PosteditCommand)
@parameters.INPUTS
@parameters.OUTPUT
@parameters.RAY
@parameters.JSON
def postedit(
    inputs: tuple[str, ...], output: str | None, on_ray: bool, as_json: bool, **options: Any
) -> None:
    """Mend terms and agreement in any system's output.

    The input is a run folder, JSONL or Parquet; or lines of text, with --source. Without --model
    or --endpoint, agreement is mended by rule, and terms are only flagged.
    """
    from docmt import api

    to_stdout = output in (None, "-")
    summary = api.postedit_files(inputs, output, as_json and to_stdout, on_ray, **options)
    printing.summary(summary, as_json and not to_stdout)


@click.command(cls=TermsCommand)
@click.argument("system")
@click.option("-o", "--output", metavar="OUT", help="A .csv or .tsv file. [default: stdout]")
@parameters.JSON
def terms(system: str, output: str | None, as_json: bool, **options: Any) -> None:
    """List a translation's recurring terms, as a draft glossary.

    The system is a run folder, JSONL or Parquet; or lines of text, with --source.
    """
    from docmt import api

    if output in (None, "-"):
        output = None if as_json else "-"
    printing.terms(api.terms(system, output, **options), as_json)


@click.command(cls=ServerCommand)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8080, show_default=True)
def serve(host: str, port: int, **options: Any) -> None:
    """Translate documents and files over HTTP, on Ray Serve.

    Ray is embedded, or the cluster at RAY_ADDRESS. With DOCMT_API_KEY set, clients must send that
    key. --from and --to are for documents that name no languages.
    """
    from docmt import api

    api.serve(host, port, **options)
