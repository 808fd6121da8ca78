"""Packs a model into a `StoredModel`, and reads it back."""

import zlib

from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.formats.model.load import LIMITS, load_object, naming, read_glb
from hairpin.content.formats.model.source import Limits
from hairpin.content.model import Model, ModelFile, StoredModel
from hairpin.util.errors import InputError


def store_model(name: str, model: Model) -> StoredModel:
    return StoredModel(name, zlib.compress(write_glb(Model(model.parts)), 1))


def read_stored(stored: StoredModel, limits: Limits = LIMITS) -> Model:
    """The data may be anyone's."""
    with naming(stored.name):
        try:
            glb = zlib.decompressobj().decompress(stored.data, limits.bytes + 1)
        except zlib.error as error:
            raise InputError(f"it is damaged: {error}") from None
        model = read_glb(glb, limits)
        if not model.parts:
            raise InputError("it has no triangles")
        return model


def read_object(file: ModelFile) -> Model:
    return read_stored(file) if isinstance(file, StoredModel) else load_object(file)
