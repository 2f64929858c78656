"""`kernels`: the functions of the backend that the current settings select."""

from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..errors import FastFCAError
from ..settings import get_setting

if TYPE_CHECKING:
    from .. import _core


@cache
def _import_backend(name: str | None) -> ModuleType:
    if name == "python":
        return import_module("fastfca.reference.kernels")
    try:
        return import_module("fastfca._core")
    except ImportError as error:
        hint = "Run pip install . in its source directory, or choose the slow reference with FASTFCA_BACKEND=python"
        raise FastFCAError("fastfca's Rust extension is not installed", hint=hint) from error


class _KernelDispatcher:
    def __getattr__(self, name: str) -> Any:
        backend = _import_backend(get_setting("backend"))
        return getattr(backend, name)


if TYPE_CHECKING:
    kernels = _core
else:
    kernels = _KernelDispatcher()
