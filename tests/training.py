"""Preparing and training in this process, without Ray."""

from docmt.pipelines.configuration import load_preparation_settings, load_training_settings
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.storage import Location
from docmt.pipelines.training import train as training
from docmt.pipelines.training.prepare import prepare
from tests.fakes import pseudo
from tests.samples import EN_DE, write_jsonl


def parallel(sources, **fields):
    segments = [{"source": source, "reference": pseudo(source)} for source in sources]
    return EN_DE | {"segments": segments} | fields


def prepare_here(rows, folder, **options):
    source, settings = write_jsonl(folder / "in.jsonl", rows), load_preparation_settings(**options)
    return prepare([source], Location.of(folder / "data"), settings, LocalPool())


def train_here(folder, name="model", **options):
    from docmt.actors.training.fine_tuning import fine_tune

    places = Location.of(folder / "data"), Location.of(folder / name)
    return training.train(*places, load_training_settings(**options), fine_tune)
