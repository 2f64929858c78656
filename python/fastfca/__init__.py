"""Explainable recommendations, priced association rules and concept lattices, on a Rust core."""

from importlib import import_module
from typing import Any

import lazy_loader

# Imported eagerly for its fork handler, which must be registered before any fork.
from . import system as system

# The public names are listed in `__init__.pyi`. Each is imported on first use, so `--help` needs no NumPy or polars.
_get_public_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    return _get_public_name(name)
