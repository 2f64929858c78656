"""The first baskets, as a notebook displays them."""

from ..csr import Csr
from ..ids.vocabulary import Vocabulary
from ..output.notebook import PREVIEW_ROWS, render_preview


def render_baskets(summary: str, basket_ids: Vocabulary, items: Vocabulary, labels: list[str] | None, rows: Csr) -> str:
    preview_rows = []
    for index in range(min(rows.row_count, PREVIEW_ROWS)):
        item_indices = rows.indices[rows.indptr[index] : rows.indptr[index + 1]]
        names = items.to_ids(item_indices) if labels is None else [labels[item] for item in item_indices.tolist()]
        preview_rows.append((basket_ids.values.item(index), len(names), names))
    return render_preview(summary, ("basket", "size", "items"), preview_rows, rows.row_count)
