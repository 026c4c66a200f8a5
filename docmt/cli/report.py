"""What the commands print when they end."""

import json
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from docmt.actors.relevance.merged import Row
    from docmt.pipelines.dry_run import Forecast
    from docmt.pipelines.retrieve import Retrieved
    from docmt.schemas.run import Summary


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
        lines.append(f"Unreadable rows, left out: {result.unreadable_rows:,}.")
    if result.flags:
        commonest = ", ".join(
            f"{flag} ({count:,})" for flag, count in list(result.flags.items())[:5]
        )
        lines.append(f"Flags: {commonest}. JSONL and Parquet output name each segment's.")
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
        click.echo(f"Unreadable rows, left out: {result.unreadable_rows:,}.", err=True)
    if as_json:
        click.echo(result.model_dump_json())
    sys.exit(3 if result.unreadable_rows else 0)


def merged(rows: list["Row"], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps([row.model_dump() for row in rows]))
        return
    rates = ("error_rate", "filled", "target_error_rate", "cover_rate", "kendall_tau")
    click.echo("  ".join(["scorer", " k", *(name.replace("_", " ") for name in rates)]))
    for row in rows:
        figures = (
            ("-" if (rate := getattr(row, name)) is None else f"{rate:.2f}").rjust(len(name))
            for name in rates
        )
        click.echo("  ".join([f"{row.scorer:<6}", f"{row.k:>2}", *figures]))
