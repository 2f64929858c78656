"""The numbers of concepts, edges and implications of public contexts."""

import pytest

import fastfca as ff

KNOWN_COUNTS = {
    "contexts/mushroom.cxt": {"concepts": 238_710, "edges": 1_370_991, "implications": 2323},
    "baskets/groceries.csv": {"concepts": 149_504, "edges": 691_857},
    "contexts/bob-ross.cxt": {"concepts": 3463, "edges": 12_935, "implications": 1340},
    "contexts/segments.cxt": {"concepts": 11_878},
    "contexts/livingbeings_en.cxt": {"concepts": 19, "implications": 10},
    "contexts/livingbeings_de.cxt": {"concepts": 19, "implications": 10},
    "contexts/liveinwater.csv": {"concepts": 19, "implications": 10},
    "contexts/planets_en.cxt": {"concepts": 12, "implications": 10},
    "contexts/animals_en.cxt": {"concepts": 35, "implications": 29},
    "contexts/tealady.cxt": {"concepts": 65, "implications": 23},
    "contexts/music_en.cxt": {"concepts": 163, "implications": 19},
    "contexts/seasoningplanner_de.cxt": {"concepts": 532, "implications": 553},
}


@pytest.mark.parametrize("path", KNOWN_COUNTS)
def test_counts_match_known_values(data_directory, path):
    context = ff.read_context(data_directory / path)
    expected = KNOWN_COUNTS[path]
    counts = {"concepts": len(context.concepts())}
    if "edges" in expected:
        counts["edges"] = len(context.lattice().edges)
    if "implications" in expected:
        counts["implications"] = len(context.implications())
    assert counts == expected
