"""Converting the pickles of version 0.1.0, which hold private classes, to format version 1.

The attribute names here are those of version 0.1.0, and must not follow any later renaming.
"""

from typing import Any

import numpy as np

from ..archive import Archive, report_damage
from ..backend.array_ops import invert_permutation
from ..backend.csr_ops import build_csr
from ..csr import Csr, expand_row_indices
from ..errors import InputError
from ..ids.vocabulary import Vocabulary
from ..loading import load_archive, load_bytes
from ..messages import emit_warning
from .inert_pickle import Record, decode_array, decode_bytes, decode_value, read_records

_MODEL_NAMES = ("RAPS", "SlopeOne", "WeightedRAPS")
_FALLBACK_HINT = "If fastfca 0.1.0 can load it, load it there and call `save` on each object"


def migrate_pickle(content: bytes, name: str) -> list[Any]:
    """Return the fitted models, rules and lattices in a pickle, in order of appearance."""
    try:
        records = read_records(content)
    except Exception as error:
        # `pickle` documents no closed list of errors for invalid input.
        raise InputError(f"{name} is not a complete pickle ({error})", hint=_FALLBACK_HINT) from None
    objects = []
    with report_damage(name, AttributeError, IndexError):
        for record in records:
            if record.module_name.partition(".")[0] != "fastfca":
                continue
            obj = _migrate_record(record, name)
            if obj is not None:
                objects.append(obj)
    if not objects:
        raise InputError(f"{name} holds no fitted model, rules or lattice", hint=_FALLBACK_HINT)
    return objects


def _migrate_record(record: Record, name: str) -> Any:
    is_model = record.class_name in _MODEL_NAMES
    if not is_model and record.class_name not in ("Rules", "Lattice"):
        return None
    if record.module_name == "fastfca":
        # A later version wrote this, so it already carries the archive.
        content = record.state["archive"] if is_model else record.state
        return None if content is None else load_bytes(decode_bytes(content), name)
    if is_model:
        return _migrate_model(record, name)
    if record.class_name == "Rules":
        return load_archive(_convert_rules(record.state))
    return load_archive(_convert_lattice(record.state))


def _migrate_model(record: Record, name: str) -> Any:
    params = decode_value(record.state["params"])
    if record.state["fitted"] is None:
        emit_warning(f"{name} holds an unfitted {record.class_name}, which has only its parameters: {params}")
        return None
    source, fitted_params = record.state["fitted"]
    archive = _convert_ratings(source.state) if isinstance(source, Record) else _convert_statistics(*source)
    archive.header |= {"kind": "model", "model": record.class_name, "params": decode_value(fitted_params)}
    if params != archive.header["params"]:
        emit_warning(
            f"{name}: a saved model has the parameters of its last fit, so call set_params again with {params}"
        )
    return load_archive(archive)


def _convert_ratings(state: dict[str, Any]) -> Archive:
    archive = Archive(_decode_header(state, "duplicates", "has_ratings"))
    archive.header["scale"] = decode_value(state["declared_scale"])
    archive.put_ids("users", _decode_ids(state["users"]))
    archive.put_ids("items", _decode_ids(state["items"]))
    archive.put_csr("rows", _decode_csr(state["rows"]))
    for key in ("values", "times", "weights"):
        if state[key] is not None:
            archive.arrays[key] = decode_array(state[key])
    return archive


def _convert_statistics(summary: Record, statistics: dict[str, Record]) -> Archive:
    """A model that was fitted on Spark has these in place of its ratings."""
    archive = Archive(_decode_header(summary.state, "scale"))
    archive.header["declared"] = summary.state["scale_is_declared"]
    archive.put_ids("items", _decode_ids(summary.state["items"]))
    archive.put(counts=decode_array(summary.state["counts"]))
    archive.put(**{key: decode_array(array) for key, array in statistics.items()})
    return archive


def _convert_rules(state: dict[str, Any]) -> Archive:
    metadata = state["catalogue"].state
    archive = Archive(_decode_header(state, "ranked_by", "min_count", "threshold", "paper_threshold"))
    archive.header |= {
        "kind": "rules",
        "n_baskets": decode_value(metadata["n_baskets"]),
        "labels": metadata["names"],
        "measures": decode_value(state["extra_measures"]),
    }
    archive.put_ids("items", _decode_ids(metadata["items"]))
    archive.put_csr("itemsets", _decode_csr(state["itemsets"]))
    archive.put(
        utility=None if metadata["utility"] is None else decode_array(metadata["utility"]),
        itemset_counts=decode_array(state["itemset_counts"]),
        counts=decode_array(state["counts"]),
        sides=np.concatenate([decode_array(state["antecedents"]), decode_array(state["consequents"])]),
    )
    return archive


def _convert_lattice(state: dict[str, Any]) -> Archive:
    """The pickle has sorted names and a permutation; the archive has the names in the order given."""
    context = state["context"].state
    object_order = decode_array(context["object_order"])
    attribute_order = decode_array(context["attribute_order"])
    rows = _decode_csr(context["rows"])
    row_indices = invert_permutation(object_order)[expand_row_indices(rows.indptr)]
    column_indices = invert_permutation(attribute_order)[rows.indices]
    archive = Archive({"kind": "lattice"} | _decode_header(state, "min_count"))
    archive.put_ids("objects", Vocabulary(_decode_ids(context["object_ids"]).values[object_order]))
    archive.put_ids("attributes", Vocabulary(_decode_ids(context["attribute_ids"]).values[attribute_order]))
    archive.put_csr("rows", build_csr(row_indices, column_indices, (len(object_order), len(attribute_order))))
    return archive


def _decode_header(state: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: decode_value(state[key]) for key in keys}


def _decode_ids(record: Record) -> Vocabulary:
    return Vocabulary(decode_array(record.args[0]))


def _decode_csr(record: Record) -> Csr:
    indptr, indices, column_count = record.args
    return Csr(decode_array(indptr), decode_array(indices), decode_value(column_count))
