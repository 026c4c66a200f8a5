"""The arguments and options that several commands have, and that are no settings."""

import click

INPUTS = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
JSON = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON on stdout.")
DRY_RUN = click.option(
    "--dry-run",
    is_flag=True,
    help="Print the plan, token counts and first prompt; load no weights.",
)
SYSTEMS = click.argument("systems", nargs=-1, required=True, metavar="SYSTEM...")
RAY = click.option("--ray", "on_ray", is_flag=True, help="Use Ray: embedded, or at RAY_ADDRESS.")
SCORERS_MODEL = click.option("--model", help="Short for --lm with pmi, and --encoder with cosine.")
OUTPUT = click.option("-o", "--output", metavar="OUT", help="A file or a folder. [default: stdout]")
