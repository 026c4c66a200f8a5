"""What the commands print when they end."""

import json
import shlex
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from docmt.actors.relevance.merged import Row
    from docmt.pipelines.context.retrieve import Retrieved
    from docmt.pipelines.evaluation.contrastive_probe import Accuracy
    from docmt.pipelines.postediting.draft_glossary import DraftEntry
    from docmt.pipelines.sweep.sweep import Swept
    from docmt.pipelines.translation.dry_run import Forecast
    from docmt.schemas.run import Summary
    from docmt.schemas.training import Prepared, Trained


def summary(result: "Summary", as_json: bool, with_speed: bool = True) -> None:
    """Prints the summary and exits, with 3 unless all is translated."""
    counts = ", ".join(f"{count:,} {status}" for status, count in result.segments.items() if count)
    lines = [f"Documents: {result.documents:,}. Segments: {counts or 'none'}."]
    usage, seconds = result.usage, result.seconds
    if with_speed and usage.requests:
        speed = usage.output_tokens / max(seconds["translating"], 0.001)
        lines.append(
            f"{usage.output_tokens:,} tokens in {seconds['translating']:.1f} s ({speed:,.0f} a "
            f"second) after {seconds['starting']:.1f} s of start-up. Retries: {usage.retries:,}."
        )
        if usage.cached_tokens and usage.prompt_tokens:
            lines[-1] += f" Prompt tokens cached: {usage.cached_tokens / usage.prompt_tokens:.0%}."
    if result.unreadable_rows:
        lines.append(f"Unreadable rows and files, left out: {result.unreadable_rows:,}.")
    if result.edits:
        made = ", ".join(f"{rule} ({count:,})" for rule, count in result.edits.items())
        lines.append(f"Edits on record: {made}.")
    if result.flags:
        commonest = ", ".join(
            f"{flag} ({count:,})" for flag, count in list(result.flags.items())[:5]
        )
        lines.append(f"Flags: {commonest}. JSONL and Parquet output name each segment's.")
    if with_speed and result.scores:
        from docmt.cli.tables import render

        lines += ["", render(result.scores, "table")]
    click.echo("\n".join(lines), err=True)
    if as_json:
        click.echo(result.model_dump_json())
    sys.exit(0 if result.flawless else 3)


def forecast(plan: "Forecast", as_json: bool) -> None:
    if as_json:
        click.echo(plan.model_dump_json())
        return
    notes = {"first_prompt", "tokens_estimated", "context_estimated"}
    for name, value in plan.model_dump(exclude=notes).items():
        shown = f"{value:,}" if isinstance(value, int) else value or "none"
        click.echo(f"{name.replace('_', ' '):<22} {shown}")
    if plan.tokens_estimated:
        click.echo("Tokens are estimated from the length of the text.")
    if plan.context_estimated:
        click.echo("BM25 has picked the context, since the scorer needs weights.")
    if plan.condenser:
        click.echo("The notes are whole here, since the condenser needs weights.")
    for message in plan.first_prompt:
        click.echo(f"\n--- first prompt: {message['role']} ---\n{message['content']}")


def retrieved(result: "Retrieved", as_json: bool) -> None:
    """Prints the counts and exits, with 3 if rows were left out."""
    click.echo(
        f"Documents: {result.documents:,}. Segments: {result.segments:,}, of which "
        f"{result.segments_with_context:,} have context, {result.pairs:,} pairs in all.",
        err=True,
    )
    if result.unreadable_rows:
        click.echo(f"Unreadable rows and files, left out: {result.unreadable_rows:,}.", err=True)
    if as_json:
        click.echo(result.model_dump_json())
    sys.exit(3 if result.unreadable_rows else 0)


def prepared(result: "Prepared", folder: str, as_json: bool) -> None:
    """Prints the counts and exits, with 3 if rows were left out."""
    counted: dict[str, Mapping[Any, int]] = {
        "Documents": result.documents,
        "Examples": {**result.examples, "of them back-translated": result.synthetic},
        "Documents relabelled": result.relabelled,
        "Segments left out": result.left_out,
        "Left out": {"unreadable rows": result.unreadable_rows},
    }
    for name, counts in counted.items():
        if shown := ", ".join(f"{kind} {count:,}" for kind, count in counts.items() if count):
            click.echo(f"{name}: {shown}.", err=True)
    click.echo(f"Next: docmt train {shlex.quote(folder)} -o MODEL", err=True)
    if as_json:
        click.echo(result.model_dump_json())
    sys.exit(3 if result.unreadable_rows else 0)


def trained(result: "Trained", folder: str, as_json: bool) -> None:
    losses = {"Loss": result.loss, "On the dev set": result.dev_loss}
    shown = "".join(f" {name}: {loss:.3f}." for name, loss in losses.items() if loss is not None)
    click.echo(
        f"Steps: {result.steps:,}, in {result.epochs:.3g} epochs.{shown}\n"
        f"Next: docmt translate INPUT --model {shlex.quote(folder)}",
        err=True,
    )
    if as_json:
        click.echo(result.model_dump_json())


def terms(entries: list["DraftEntry"], as_json: bool) -> None:
    several = sum(bool(entry.others) for entry in entries)
    click.echo(
        f"Terms: {len(entries):,}, of which {several:,} have several translations.", err=True
    )
    if as_json:
        click.echo(json.dumps([entry.model_dump() for entry in entries]))


def merged(rows: list["Row"], as_json: bool) -> None:
    rates = ("error_rate", "filled", "target_error_rate", "cover_rate", "kendall_tau")
    _rows(rows, as_json, ["scorer", "k", *rates], digits=2)


def contrastive(rows: list["Accuracy"], as_json: bool) -> None:
    columns = ["test_set", "type", "pairs", "without_context", "with_context"]
    _rows(rows, as_json, columns, digits=1, missing="all")


def _rows(
    rows: Sequence[Any], as_json: bool, columns: list[str], digits: int, missing: str = "-"
) -> None:
    from tabulate import tabulate

    if as_json:
        click.echo(json.dumps([row.model_dump() for row in rows]))
        return
    cells = [[getattr(row, name) for name in columns] for row in rows]
    heads = [name.replace("_", " ") for name in columns]
    click.echo(tabulate(cells, heads, "plain", floatfmt=f".{digits}f", missingval=missing))


def sweep(swept: "Swept", as_json: bool) -> None:
    """Prints the results and exits, with 1 for a drop and 3 for a failure."""
    from docmt.cli.tables import render

    if as_json:
        click.echo(swept.model_dump_json())
    elif not swept.results:
        for cell in swept.cells:
            state = "fails" if cell.error else "done" if cell.skipped else "to do"
            click.echo(f"{state:<6} {cell.test_set}: {cell.name}")
    else:
        for test_set in dict.fromkeys(result.test_set for result in swept.results):
            if scored := [r for r in swept.results if r.test_set == test_set and r.metric]:
                click.echo(f"## {test_set}\n\n{render(scored, 'table')}\n")
    failed = [f"Failed: {c.test_set}: {c.name}: {c.error}" for c in swept.cells if c.error]
    failed += dict.fromkeys(
        f"Failed segments, scored as empty: {r.failed_segments:,} in {r.test_set}: {r.system}. "
        f"To translate that cell again, delete {swept.folder}{r.file.partition(swept.sweep)[2]}"
        for r in swept.results
        if r.file and r.failed_segments
    )
    dropped = [
        f"Worse than in {r.previous_sweep}: {r.test_set}: {r.system}, {r.metric} from "
        f"{r.previous_score:.2f} to {r.score:.2f} (Holm-corrected p={r.drop_p_value:.2g})"
        for r in swept.results
        if r.dropped
    ]
    ending = [f"The cells and reports are in {swept.folder}."] if swept.results else []
    click.echo("\n".join([*failed, *dropped, *ending]), err=True)
    sys.exit(1 if dropped else 3 if failed else 0)
