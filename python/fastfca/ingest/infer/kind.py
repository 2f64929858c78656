"""What a file holds, for `fastfca inspect`. The readers are always told."""

from ...tables.column_roles import BASKET, ITEM, RATING, USER
from ..options import ReadOptions
from ..source import Document, Source
from .rows import is_ragged
from .sample import MAX_RECORD_WIDTH
from .sampling import take_sample


def infer_kind(source: Source, options: ReadOptions) -> str:
    if isinstance(source, Document):
        return "baskets" if source.format == "SPMF" else "context"
    if options.has_any("like", "object_column") or isinstance(options.scale, str | dict):
        return "context"
    if options.layout is not None:
        return {"wide": "ratings", "cross-table": "context"}.get(options.layout, "baskets")
    sample = take_sample(source, options, (USER, BASKET, ITEM, RATING), needs_header=False)
    has_users = sample.has_roles(USER) and not sample.has_roles(BASKET)
    is_record = not sample.has_header and 2 < len(sample.columns) <= MAX_RECORD_WIDTH and not is_ragged(sample.rows)
    is_ratings = options.has_any("user", "rating", "scale") or has_users or is_record
    return "ratings" if is_ratings and not options.has_any("basket") else "baskets"
