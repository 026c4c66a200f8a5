"""The commands that teach a model to use context."""

from typing import Any

import click

from docmt.cli import parameters, printing
from docmt.cli.options import PreparationCommand, TrainingCommand


@click.command(cls=PreparationCommand)
@parameters.INPUTS
@click.option("-o", "--output", "folder", required=True, metavar="DATA", help="The data's folder.")
@parameters.JSON
def prepare(inputs: tuple[str, ...], folder: str, as_json: bool, **options: Any) -> None:
    """Make training examples from documents with references, on Ray.

    --model is the one to be trained. --strategy (segment, paragraph, retrieval, past or random)
    and --background choose the form of input that it will learn.
    """
    from docmt import api

    printing.prepared(api.prepare(inputs, folder, **options), folder, as_json)


@click.command(cls=TrainingCommand)
@click.argument("data")
@click.option(
    "-o", "--output", "folder", required=True, metavar="MODEL", help="The model's folder."
)
@parameters.JSON
def train(data: str, folder: str, as_json: bool, **options: Any) -> None:
    """Fine-tune T5, mT5, MADLAD-400 or Marian on prepared data, on Ray.

    The same command again goes on from the last checkpoint. Translate with --model MODEL.
    """
    from docmt import api

    printing.trained(api.train(data, folder, **options), folder, as_json)
