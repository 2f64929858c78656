"""From a source of baskets to its schema, and from both to `BasketRecords`."""

from dataclasses import replace
from typing import Literal, get_args

from ..errors import InputError
from ..validation import validate_choice
from .basket_records import BasketRecords
from .containers import BasketContainer
from .infer.baskets import infer_baskets_schema
from .invoice_format import build_invoice_records
from .lines_format import build_line_records, build_spmf_records
from .matrix_format import build_one_hot_records
from .options import ReadOptions
from .schema import Schema
from .source import Document, Source
from .table_format import build_table_records

BasketsLayout = Literal["lines", "long", "one-hot", "table", "spmf"]
BASKET_LAYOUTS = get_args(BasketsLayout)

_BUILDERS = {
    "lines": build_line_records,
    "long": build_invoice_records,
    "one-hot": build_one_hot_records,
    "table": build_table_records,
}


def resolve_baskets_schema(source: Source | BasketContainer, options: ReadOptions) -> Schema:
    if isinstance(source, BasketContainer):
        return source.get_schema(options)
    if not isinstance(source, Document):
        if options.layout == "spmf":
            raise InputError(f'`layout="spmf"` does not apply to a {source.format} file', parameter="layout")
        return infer_baskets_schema(source, options)
    if source.format != "SPMF":
        problem = f"{source.name} is a context in the {source.format} format"
        raise InputError(problem, hint="Read it with read_context, whose result is accepted wherever baskets are")
    options.reject_other_layouts("an SPMF file")
    options.reject("an SPMF file", "decimal", "missing")
    validate_choice("layout", options.layout, (None, "spmf", "lines", "baskets"))
    return Schema(source.format, "spmf", _settings=replace(options, layout="spmf"))


def build_basket_records(source: Source | BasketContainer, schema: Schema) -> BasketRecords:
    if isinstance(source, BasketContainer):
        records = source.build_records()
    elif isinstance(source, Document):
        records = build_spmf_records(source)
    else:
        records = _BUILDERS[schema.layout](source, schema)
    # Matrices and SPMF files have these values without having such columns.
    settings = schema._settings
    if settings.quantity is False:
        records.quantities = None
    if settings.price is False and not settings.has_any("total"):
        records.prices = None
    if settings.label is False:
        records.labels = None
    return records
