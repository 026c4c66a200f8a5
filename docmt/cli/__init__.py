"""The command line. Each command imports its work only when it runs, so help comes at once."""

import logging
import signal
import sys
from pathlib import Path
from typing import Any

import click

from docmt.cli import printing
from docmt.cli.options import (
    EvaluationCommand,
    PosteditCommand,
    PreparationCommand,
    PromptCommand,
    ScoringCommand,
    ServerCommand,
    SettingsCommand,
    TermsCommand,
    TrainingCommand,
)
from docmt.pipelines.garbage import collect_garbage_rarely

_inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON on stdout.")
_dry_run = click.option(
    "--dry-run",
    is_flag=True,
    help="Print the plan, token counts and first prompt; load no weights.",
)
_systems = click.argument("systems", nargs=-1, required=True, metavar="SYSTEM...")
_ray = click.option("--ray", "on_ray", is_flag=True, help="Use Ray: embedded, or at RAY_ADDRESS.")
_scorers_model = click.option("--model", help="Short for --lm with pmi, and --encoder with cosine.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="docmt")
def docmt() -> None:
    """Translate whole documents, so that each reads as one text.

    Exit status: 0 done; 2 bad input or settings; 3 finished, with failed segments or unreadable
    rows; 1 anything else.
    """


@docmt.command(cls=SettingsCommand)
@_inputs
@click.option("-o", "--output", metavar="OUT", help="A file or a folder. [default: stdout]")
@_dry_run
@_json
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


@docmt.command(cls=SettingsCommand)
@_inputs
@click.option("-o", "--output", "run", metavar="RUN", help="The run folder.")
@click.option("--job/--no-job", help="On a cluster: run as a Ray job, which outlives this command.")
@_dry_run
@_json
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


@docmt.command(hidden=True)
@click.argument("file", type=click.Path(path_type=Path))
def run_order(file: Path) -> None:
    """What the Ray job of translate-corpus runs."""
    from docmt.pipelines.submission.order import Order

    order = Order.take_up(file)
    from docmt import api

    summary = api.translate_corpus(order.inputs, order.run, **order.options)
    click.echo(summary.model_dump_json())
    sys.exit(0 if summary.flawless else 3)


@docmt.command(cls=ScoringCommand)
@_inputs
@click.option("-o", "--output", metavar="OUT", help="A JSONL or Parquet file. [default: stdout]")
@_ray
@click.option("--retranslate", is_flag=True, default=None, help="Discard the input's translations.")
@_scorers_model
@_json
def retrieve(
    inputs: tuple[str, ...], output: str | None, on_ray: bool, as_json: bool, **options: Any
) -> None:
    """Fill in each segment's context, and translate nothing.

    The translating commands use the output as it stands.
    """
    from docmt import api

    result = api.retrieve(inputs, output, on_ray, **options)
    printing.retrieved(result, as_json and output not in (None, "-"))


@docmt.command(cls=PosteditCommand)
@_inputs
@click.option("-o", "--output", metavar="OUT", help="A file or a folder. [default: stdout]")
@_ray
@_json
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


@docmt.command(cls=TermsCommand)
@click.argument("system")
@click.option("-o", "--output", metavar="OUT", help="A .csv or .tsv file. [default: stdout]")
@_json
def terms(system: str, output: str | None, as_json: bool, **options: Any) -> None:
    """List a translation's recurring terms, as a draft glossary.

    The system is a run folder, JSONL or Parquet; or lines of text, with --source.
    """
    from docmt import api

    if output in (None, "-"):
        output = None if as_json else "-"
    printing.terms(api.terms(system, output, **options), as_json)


@docmt.group()
def probe() -> None:
    """Test how well context is chosen and used."""


@probe.command(cls=ScoringCommand)
@_inputs
@click.option(
    "--scorer",
    multiple=True,
    metavar="LIST",
    help="Any of random, bm25, cosine and pmi, with commas. [default: all]",
)
@click.option("-k", metavar="N", help="The largest K. [default: 6]")
@click.option("--seed", metavar="N", help="Seed of the interleaving. [default: 0]")
@_scorers_model
@_json
def merged(inputs: tuple[str, ...], scorer: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Interleave documents, and see if scorers pick context from the right one (MergedTED)."""
    from docmt import api

    printing.merged(api.probe_merged(inputs, scorer, **options), as_json)


@probe.command(cls=PromptCommand)
@_inputs
@_json
def contrastive(inputs: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """See if a model prefers the translation that fits the context, with it and without."""
    from docmt import api

    printing.contrastive(api.probe_contrastive(inputs, **options), as_json)


@docmt.command(cls=EvaluationCommand)
@_systems
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "markdown", "csv", "json"]),
    default="table",
    help="How to print the scores. [default: table]",
)
@_ray
@_json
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


@docmt.command(cls=EvaluationCommand)
@_systems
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


@docmt.command()
@click.argument("grid", metavar="GRID.yaml")
@click.option("-o", "--output", "folder", required=True, metavar="DIR", help="The sweeps' folder.")
@click.option("--data", metavar="DIR", help="Where the test sets are. [default: beside the grid]")
@click.option("--fresh", is_flag=True, help="Start a new dated sweep, to compare with the last.")
@click.option("--dry-run", is_flag=True, help="List the cells; load no weights.")
@_json
def sweep(grid: str, folder: str, as_json: bool, **options: Any) -> None:
    """Translate and score a grid of models, strategies and test sets, on Ray.

    The same command again skips the finished cells. Exit status 1 is a significant drop from the
    last sweep, and 3 a failed cell or segment.
    """
    from docmt import api

    printing.sweep(api.sweep(grid, folder, **options), as_json)


@docmt.command(cls=ServerCommand)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs a key.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8080, show_default=True)
def serve(host: str, port: int, **options: Any) -> None:
    """Translate documents and files over HTTP, on Ray Serve.

    Ray is embedded, or the cluster at RAY_ADDRESS. With DOCMT_API_KEY set, clients must send that
    key. --from and --to are for documents that name no languages.
    """
    from docmt import api

    api.serve(host, port, **options)


@docmt.command(cls=PreparationCommand)
@_inputs
@click.option("-o", "--output", "folder", required=True, metavar="DATA", help="The data's folder.")
@_json
def prepare(inputs: tuple[str, ...], folder: str, as_json: bool, **options: Any) -> None:
    """Make training examples from documents with references, on Ray.

    --model is the one to be trained. --strategy (segment, paragraph, retrieval, past or random)
    and --background choose the form of input that it will learn.
    """
    from docmt import api

    printing.prepared(api.prepare(inputs, folder, **options), folder, as_json)


@docmt.command(cls=TrainingCommand)
@click.argument("data")
@click.option(
    "-o", "--output", "folder", required=True, metavar="MODEL", help="The model's folder."
)
@_json
def train(data: str, folder: str, as_json: bool, **options: Any) -> None:
    """Fine-tune T5, mT5, MADLAD-400 or Marian on prepared data, on Ray.

    The same command again goes on from the last checkpoint. Translate with --model MODEL.
    """
    from docmt import api

    printing.trained(api.train(data, folder, **options), folder, as_json)


@docmt.command()
@click.argument("part", type=click.Choice(["comet"]))
def setup(part: str) -> None:
    """Install COMET, for comet, dcomet and slide, into an environment of its own."""
    from docmt.actors.metrics.comet import environment

    click.echo(f"Installing into {environment.folder()}, which takes a few minutes.", err=True)
    environment.set_up()


@docmt.command()
@click.argument("run")
@click.option("-o", "--output", metavar="OUT", help="A file or a folder. [default: stdout]")
@_json
def export(run: str, output: str | None, as_json: bool) -> None:
    """Write a run as JSONL, Parquet, or its input's own format."""
    from docmt import api

    to_stdout = output in (None, "-")
    summary = api.export(run, output, as_jsonl=as_json and to_stdout)
    printing.summary(summary, as_json and not to_stdout, with_speed=False)


def main() -> None:
    collect_garbage_rarely()
    handler = logging.StreamHandler()
    log = logging.getLogger("docmt")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # schedulers stop jobs this way
    try:
        docmt(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort as stop:
        notes = getattr(stop.__cause__, "__notes__", [])
        sys.exit(" ".join(["Stopped.", *notes]))
    except Exception as error:
        from docmt.schemas.errors import DocmtError

        if not isinstance(error, DocmtError | OSError):
            raise
        click.echo("\n".join([f"Error: {error}", *getattr(error, "__notes__", [])]), err=True)
        sys.exit(getattr(error, "exit_status", 1))
