"""The table of recommenders. Loading, Spark and the command line find every model here.

This module imports a model only on request, since the command line reads the names for `--help`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..archive import Archive
    from .base import Recommender


class ModelEntry(NamedTuple):
    module_name: str
    #: Also the model's name in a saved file.
    class_name: str


#: By the name on the command line.
MODELS = {
    "weighted-raps": ModelEntry("weighted_raps", "WeightedRAPS"),
    "raps": ModelEntry("raps", "RAPS"),
    "slope-one": ModelEntry("slope_one", "SlopeOne"),
}
DEFAULT_MODEL = "weighted-raps"


def get_model_class(name: str) -> "type[Recommender]":
    entry = MODELS[name]
    module = import_module(f".{entry.module_name}", __package__)
    model_class: type[Recommender] = getattr(module, entry.class_name)
    return model_class


def load_model(archive: "Archive") -> "Recommender":
    names_by_class = {entry.class_name: name for name, entry in MODELS.items()}
    model_class = get_model_class(names_by_class[archive.header["model"]])
    return model_class._from_archive(archive)
