"""`Reader`: the steps that ratings, baskets and contexts share, from an input to its schema and then to a result."""

from abc import ABC, abstractmethod
from typing import Any

from ..ingest.input_file import InputFile
from ..ingest.options import ReadOptions
from ..ingest.schema import Schema
from ..ingest.suggestions import read_with_suggestions
from ..tables.frames import materialize_rows


class Reader[T](ABC):
    """Reads one input, several times if suggestions have to be checked."""

    def __init__(self, data: Any) -> None:
        """`data` is an `InputFile`, or data in memory."""
        # An iterator could be read only once.
        self._data = materialize_rows(data) if hasattr(data, "__next__") else data

    @abstractmethod
    def open_container(self, data: Any, options: ReadOptions) -> Any:
        """Return data in memory as a source."""

    @abstractmethod
    def resolve_schema(self, source: Any, options: ReadOptions) -> Schema:
        """Return the schema of a source, or raise `InputError`."""

    @abstractmethod
    def build(self, source: Any, schema: Schema, options: ReadOptions) -> T:
        """Follow the schema. `options` are the user's own, which tell which questions are still open."""

    def describe_result(self, result: T) -> str:
        return repr(result)

    def read(self, options: ReadOptions) -> T:
        return read_with_suggestions(self._read_once, options)

    def infer_schema(self, options: ReadOptions) -> Schema:
        return read_with_suggestions(self._infer_once, options, verify=self._read_once)

    def _open(self, options: ReadOptions) -> Any:
        if isinstance(self._data, InputFile):
            return self._data.open(options)
        options.reject("data in memory", "separator", "sheet", "skip_rows", "header")
        return self.open_container(self._data, options)

    def _infer_once(self, options: ReadOptions) -> Schema:
        return self.resolve_schema(self._open(options), options)

    def _read_once(self, options: ReadOptions) -> T:
        source = self._open(options)
        return self.build(source, self.resolve_schema(source, options), options)
