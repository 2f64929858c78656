"""`load` rejects a corrupted or inconsistent saved file, and names it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from fastfca.archive import parse_archive, serialize_archive
from tests.data.fuzz_strategies import with_corrupted_bytes
from tests.data.sample_tables import RAGGED_ROWS, RATING_ROWS
from tests.examples import ADAPTIVE_EXAMPLE, RAPS_EXAMPLE

header_values = st.sampled_from([None, -1, 2**70, 1.5, "x", [], ["a", "a"], [9, 1], {"like": 3}, True])


@st.composite
def altered_arrays(draw, original):
    """Draw a copy with one element replaced, and sometimes with another length, rank or dtype."""
    array = original.copy() if len(original) else np.zeros(1, original.dtype)
    value = draw(st.sampled_from([-1, 0, 1, 3, 2**31 - 1]))
    index = draw(st.integers(0, len(array) - 1))
    # A negative value wraps around in an unsigned array.
    array[index] = np.array(value).astype(array.dtype)
    return draw(st.sampled_from([array, array, array[1:], array[None], array.astype(np.float32)]))


@pytest.fixture(scope="module")
def saved_contents(tmp_path_factory):
    """The bytes of two saved models, saved rules, a lattice, an exploration, and each model without users."""
    exploration = ff.Exploration({"tea": ["hot", "sweet"], "water": []}, background=[("hot", "sweet")])
    exploration.reject("cola", "sweet")
    objects = [
        ff.WeightedRAPS().fit(RAPS_EXAMPLE),
        ff.SlopeOne().fit(RATING_ROWS),
        ff.adaptive_rules(*ADAPTIVE_EXAMPLE),
        ff.Context(RAGGED_ROWS).lattice(),
        exploration,
    ]
    path = tmp_path_factory.mktemp("archives") / "saved"
    contents = []
    for obj in objects:
        obj.save(path)
        contents.append(path.read_bytes())
    for model_class in (ff.WeightedRAPS, ff.RAPS, ff.SlopeOne):
        model_class().fit(RAPS_EXAMPLE).save(path, users=False)
        contents.append(path.read_bytes())
    return contents


def compute_result_table(loaded):
    if isinstance(loaded, ff.Lattice):
        return loaded.edges
    if isinstance(loaded, ff.Exploration):
        return loaded.implications
    if isinstance(loaded, ff.Rules):
        return loaded.prune().frame
    if loaded._get_state().has_users:
        return loaded.recommend()
    item = loaded._get_state().item_statistics.items.values.item(0)
    loaded.find_similar_items()
    return loaded.explain_for([item], loaded.recommend_for([item], fallback="popular")["item"])


@given(data=st.data())
def test_corrupted_saved_file_is_rejected_by_name(write_file, saved_contents, data):
    corrupted_contents = with_corrupted_bytes(saved_contents).filter(lambda content: content not in saved_contents)
    path = write_file(data.draw(corrupted_contents), "damaged.ff")
    with pytest.raises(ff.InputError, match=r"damaged\.ff"):
        ff.load(path)


@given(data=st.data())
def test_altered_field_with_a_valid_checksum_is_rejected_by_name_or_usable(write_file, saved_contents, data):
    archive = parse_archive(data.draw(st.sampled_from(saved_contents)), "")
    field = data.draw(st.sampled_from(sorted(archive.header | archive.arrays)))
    if field in archive.header:
        archive.header[field] = data.draw(header_values)
    else:
        archive.arrays[field] = data.draw(altered_arrays(archive.arrays[field]))
    path = write_file(serialize_archive(archive), "forged")
    try:
        loaded = ff.load(path)
    except ff.InputError as error:
        assert "forged" in str(error)
    else:
        assert compute_result_table(loaded).columns[0] in ("lower", "premise", "antecedent", "user", "item")


def test_later_format_version_is_rejected_with_its_number(write_file, saved_contents):
    archive = parse_archive(saved_contents[0], "")
    archive.header["version"] = 3
    with pytest.raises(ff.InputError, match="format version 3"):
        ff.load(write_file(serialize_archive(archive), "later"))
