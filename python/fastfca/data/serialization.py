"""Ratings in a saved file."""

import numpy as np

from ..archive import Archive
from ..csr import expand_row_indices
from ..ingest.deduplication import DUPLICATE_POLICIES, RatingRecords
from ..validation import validate_choice, validate_interval
from .ratings import MAX_RATING_MAGNITUDE, RatingLines, Ratings


def pack_ratings(archive: Archive, ratings: Ratings) -> None:
    archive.is_private = True
    archive.header |= {
        "scale": ratings._declared_scale,
        "duplicates": ratings.duplicates,
        "has_ratings": ratings.has_ratings,
        "scale_inherited": ratings._is_scale_inherited,
    }
    if ratings._lines is not None and ratings._lines.has_returns:
        # The merged entries lack the returned pairs, against which later purchases are netted.
        users, items, records = ratings._lines
        archive.put(line_users=records.users, line_items=records.items)
    else:
        users = ratings._users
        items = ratings._items
        records = ratings._get_entries()
        archive.put_csr("rows", ratings._rows)
    archive.put_ids("users", users)
    archive.put_ids("items", items)
    archive.put(values=records.values, times=records.times, weights=records.weights, quantities=records.counts)


def unpack_ratings(archive: Archive) -> Ratings:
    users = archive.get_ids("users")
    items = archive.get_ids("items")
    if "line_users" in archive.arrays:
        user_indices = archive.get_array("line_users", np.int32, upper_bound=len(users))
        item_indices = archive.get_array("line_items", np.int32, length=len(user_indices), upper_bound=len(items))
    else:
        rows = archive.get_csr("rows", len(items), len(users))
        user_indices = expand_row_indices(rows.indptr)
        item_indices = rows.indices
    rating_count = len(item_indices)
    entries = RatingRecords(
        users=user_indices,
        items=item_indices,
        values=archive.get_array("values", np.float64, length=rating_count),
        times=archive.get_optional_array("times", np.int64, np.float64, length=rating_count),
        weights=archive.get_optional_array("weights", np.float64, length=rating_count),
        counts=archive.get_optional_array("quantities", np.float64, length=rating_count),
    )
    scale = archive.header["scale"]
    template = Ratings.__new__(Ratings)
    template._declared_scale = None if scale is None else validate_interval("scale", scale)
    template._is_scale_inherited = archive.header.get("scale_inherited") is True
    template.duplicates = validate_choice("duplicates", archive.header["duplicates"], DUPLICATE_POLICIES)
    template.has_ratings = archive.get_value("has_ratings", bool)

    low, high = template._declared_scale or (-MAX_RATING_MAGNITUDE, MAX_RATING_MAGNITUDE)
    if not -MAX_RATING_MAGNITUDE <= low <= entries.values.min() <= entries.values.max() <= high <= MAX_RATING_MAGNITUDE:
        raise ValueError("a rating is outside the scale")
    if entries.weights is not None and entries.weights.min() < 1:
        raise ValueError("a mean is of less than one rating")
    if not np.isfinite(entries.get_counts()).all():
        raise ValueError("a count is not finite")
    ratings = template._with_lines(RatingLines(users, items, entries))
    if len(ratings) == 0:
        raise ValueError("every count is 0 or less")
    return ratings
