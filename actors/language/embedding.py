"""Loads a model that embeds sentences."""

from sentence_transformers import SentenceTransformer

from docmt.actors import hub
from docmt.actors.hardware import placed


def load_encoder(model: hub.Model, on_gpu: bool, precision: str) -> SentenceTransformer:
    device, dtype = placed(on_gpu, precision)
    return SentenceTransformer(
        model.name, revision=hub.hub_revision(*model), device=device, model_kwargs={"dtype": dtype}
    ).to(dtype)
