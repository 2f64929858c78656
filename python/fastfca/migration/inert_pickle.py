"""Reading a pickle as plain data: nothing that it names is imported or called."""

import io
import math
import pickle
import zlib
from typing import Any, Self

import numpy as np

from ..array_types import Array
from ..backend.job import get_memory_budget

_ZLIB_PREFIX = b"x"


class Record:
    """Stands for any object in a pickle, and keeps the arguments and the state that would have built it."""

    module_name: str
    class_name: str
    #: Every record of one pickle, in order of appearance.
    registry: list[Record]
    args: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *args: Any, **_: Any) -> Self:
        record = super().__new__(cls)
        record.args = args
        cls.registry.append(record)
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __call__(self, *args: Any) -> Record:
        """A pickle may fetch a method with `getattr`, and then call it."""
        return type(self)(*args)

    # A subclass of dict or list is filled through these.
    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def append(self, value: Any) -> None:
        pass


class _JoblibArray(Record):
    """joblib writes each array's data into the stream, directly after this object."""

    stream: io.BytesIO
    content: Any

    def __setstate__(self, state: Any) -> None:
        self.state = state
        dtype = _decode_dtype(state["dtype"])
        if dtype.hasobject:
            self.content = _InertUnpickler(self.stream, self.registry).load().state[-1]
            return
        if state.get("numpy_array_alignment_bytes") is not None:
            padding_length = self.stream.read(1)[0]
            self.stream.read(padding_length)
        self.content = self.stream.read(math.prod(state["shape"]) * dtype.itemsize)


class _InertUnpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, records: list[Record]) -> None:
        super().__init__(stream)
        self.stream = stream
        self.records = records

    def find_class(self, module_name: str, name: str) -> Any:
        if name == "_reconstructor":
            # Protocols 0 and 1 create every instance through this function.
            return lambda record_class, _, args: record_class(*(args if isinstance(args, tuple) else ()))
        attributes = {"module_name": module_name, "class_name": name, "registry": self.records, "stream": self.stream}
        return type("Record", (_JoblibArray if name == "NumpyArrayWrapper" else Record,), attributes)


def read_records(content: bytes) -> list[Record]:
    """Return a record for each object in the pickles of a file, however deeply it is nested."""
    if content.startswith(_ZLIB_PREFIX):
        # joblib compresses with zlib by default.
        content = zlib.decompressobj().decompress(content, get_memory_budget())
    stream = io.BytesIO(content)
    records: list[Record] = []
    # Repeated calls to `pickle.dump` write one pickle after another.
    while stream.tell() < len(content):
        _InertUnpickler(stream, records).load()
    return records


def decode_array(record: Record) -> Array:
    """Rebuild a one-dimensional NumPy array of numbers or strings, or a NumPy scalar as an array of one."""
    match record.class_name:
        case _ if isinstance(record, _JoblibArray):
            content = record.content
            dtype_record = record.state["dtype"]
        case "_frombuffer":
            content, dtype_record = record.args[:2]
        case "_reconstruct":
            _, _, dtype_record, _, content = record.state
        case "scalar":
            dtype_record, content = record.args
        case _:
            raise ValueError(f"expected an array, not {record.class_name}")
    if isinstance(content, list):
        return np.fromiter(content, object, len(content))
    array = np.frombuffer(decode_bytes(content), _decode_dtype(dtype_record))
    return array.astype(array.dtype.newbyteorder("="))


def _decode_dtype(record: Record) -> np.dtype[Any]:
    byte_order = record.state[1]
    return np.dtype(str(byte_order + record.args[0]))


def decode_bytes(content: Any) -> bytes:
    """Protocols below 3 write bytes as a call that encodes a string, or as a call to `bytes` if they are empty."""
    if isinstance(content, Record):
        return str.encode(content.args[0], "latin-1") if content.args else b""
    return bytes(memoryview(content))


def decode_value(value: Any) -> Any:
    """Convert tuples and NumPy values to what JSON would hold."""
    if isinstance(value, Record):
        array = decode_array(value)
        return array.item() if value.class_name == "scalar" else array.tolist()
    if isinstance(value, dict):
        return {key: decode_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [decode_value(item) for item in value]
    return value
