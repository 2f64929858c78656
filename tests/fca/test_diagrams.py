"""Line diagrams in SVG, TikZ and DOT, and their layouts."""

import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.fca.helpers import build_contranominal_context, generate_cross_table

ANIMALS = ff.Context({"bat": ["flies", "fur"], "cat": ["fur"], "owl": ["flies", "eggs"], "eel": ["eggs", "swims"]})
#: Names with DOT syntax, XML syntax and a terminal escape sequence.
SPECIAL_NAMES = ['"]; evil [label="x', "<script>alert(1)</script> & \\N", "\x1b[31m>"]


def find_elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def extract_labels(svg):
    labels = []
    for element in find_elements(svg, "text"):
        labels += element.text.split(", ")
    return sorted(labels)


def extract_node_positions(svg):
    return [(float(circle.get("cx")), float(circle.get("cy"))) for circle in find_elements(svg, "circle")]


def test_reduced_labels_show_each_name_once():
    assert extract_labels(ANIMALS.lattice().to_svg()) == sorted(ANIMALS.objects + ANIMALS.attributes)


def test_full_labels_show_the_intent_and_extent_of_each_concept():
    expected = []
    for intent, _, extent in ANIMALS.concepts(extents=True).rows():
        expected += intent + extent
    assert extract_labels(ANIMALS.lattice().to_svg(labels="full")) == sorted(expected)


def test_notebook_representation_is_the_default_svg():
    lattice = ANIMALS.lattice()
    assert lattice._repr_svg_() == lattice.to_svg()


def test_lower_neighbours_are_drawn_below_upper_neighbours():
    lattice = ANIMALS.lattice()
    y_coordinates = [y for _, y in extract_node_positions(lattice.to_svg())]
    for lower, upper in lattice.edges.rows():
        assert y_coordinates[lower] > y_coordinates[upper]


def is_on_one_side(segment, line):
    """Return whether both endpoints of `segment` lie strictly on the same side of the line through `line`."""
    start, end = line
    first_orientation, second_orientation = (np.linalg.det([end - start, point - start]) for point in segment)
    return first_orientation * second_orientation > 0


def test_planar_lattice_is_drawn_without_crossings():
    lattice = ANIMALS.lattice()
    positions = np.array(extract_node_positions(lattice.to_svg()))
    for first_edge, second_edge in combinations(lattice.edges.rows(), 2):
        if set(first_edge).isdisjoint(second_edge):
            first_segment = positions[list(first_edge)]
            second_segment = positions[list(second_edge)]
            # Edges on one straight line have no side, but lie at different heights.
            if first_segment[:, 1].max() < second_segment[:, 1].min():
                continue
            assert is_on_one_side(first_segment, second_segment) or is_on_one_side(second_segment, first_segment)


@pytest.mark.parametrize(
    ("table", "min_count"),
    [
        pytest.param(np.ones((1, 1)), 0, id="one concept"),
        pytest.param(np.eye(3), 9, id="no concepts"),
        pytest.param(np.zeros((0, 0)), 0, id="empty context"),
        pytest.param(~np.eye(8, dtype=bool), 0, id="256 concepts"),
        pytest.param(~np.eye(9, dtype=bool), 7, id="iceberg"),
    ],
)
def test_each_concept_has_a_distinct_position(table, min_count):
    lattice = ff.Context(table).lattice(min_count)
    assert len(set(extract_node_positions(lattice.to_svg()))) == len(lattice)


@pytest.fixture(scope="module")
def oversized_lattice():
    return build_contranominal_context(10).lattice()


def test_oversized_lattice_raises_limit_error_and_writes_no_file(oversized_lattice, tmp_path):
    with pytest.raises(ff.LimitError, match="`min_count=6` leaves 386"):
        oversized_lattice.to_svg(tmp_path / "lattice.svg")
    assert list(tmp_path.iterdir()) == []


def test_oversized_lattice_is_represented_as_text_with_a_min_count_hint(oversized_lattice):
    assert oversized_lattice._repr_svg_() is None
    assert "min_count" in repr(oversized_lattice)


@pytest.fixture
def lattice_with_special_names():
    return ff.Context(np.eye(3), SPECIAL_NAMES, SPECIAL_NAMES).lattice()


def test_svg_escapes_markup_and_control_characters(lattice_with_special_names):
    displayed_names = [*SPECIAL_NAMES[:2], "\\u001b[31m>"]
    assert extract_labels(lattice_with_special_names.to_svg()) == sorted(2 * displayed_names)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_renders_the_same_graph_and_labels(lattice_with_special_names):
    dot_source = lattice_with_special_names.to_dot()
    svg = subprocess.run(["dot", "-Tsvg"], input=dot_source, capture_output=True, text=True, check=True).stdout
    group_classes = [group.get("class") for group in find_elements(svg, "g")]
    assert group_classes.count("node") == 5
    assert group_classes.count("edge") == 6
    assert extract_labels(svg) == extract_labels(lattice_with_special_names.to_svg())


@pytest.mark.parametrize(("seed", "shape"), [(0, (7, 6)), (1, (14, 10)), (2, (30, 13))])
@pytest.mark.parametrize("poset_type", [ff.Lattice, ff.AocPoset])
def test_no_edge_touches_an_unrelated_node(poset_type, seed, shape):
    poset = poset_type(generate_cross_table(seed, shape, 0.45))
    svg = poset.to_svg()
    radius = float(find_elements(svg, "circle")[0].get("r"))
    centres = np.array(extract_node_positions(svg))
    for lower, upper in poset.edges.rows():
        assert centres[lower, 1] > centres[upper, 1]
        vector = centres[lower] - centres[upper]
        offsets = np.delete(centres, [lower, upper], axis=0) - centres[upper]
        fractions = (offsets @ vector / (vector @ vector)).clip(0, 1)
        assert np.linalg.norm(offsets - np.outer(fractions, vector), axis=1).min() > radius


@pytest.mark.parametrize("dimension", [3, 4])
def test_boolean_lattice_has_one_edge_vector_for_each_dimension(dimension):
    lattice = build_contranominal_context(dimension).lattice()
    points = lattice.compute_layout().select("x", "y").to_numpy()
    vectors = {tuple(np.round(points[upper] - points[lower], 2)) for lower, upper in lattice.edges.rows()}
    assert len(vectors) == dimension


def test_computed_layout_reproduces_the_default_diagram(tmp_path):
    lattice = ANIMALS.lattice()
    layout = lattice.compute_layout()
    assert layout.columns == ["concept", "x", "y"]
    ff.export(layout, tmp_path / "layout.csv")
    expected = lattice.to_tikz()
    for positions in (layout.reverse(), layout.to_pandas(), tmp_path / "layout.csv"):
        assert lattice.to_tikz(positions=positions) == expected
    assert lattice.to_svg(positions=layout) == lattice.to_svg()


CHAIN = ff.Lattice({"tea": ["hot"], "water": []})


def test_given_positions_are_drawn_with_y_upward():
    positions = {0: (0, 2), 1: (-1, 0)}
    top, bottom = np.array(extract_node_positions(CHAIN.to_svg(positions=positions)))
    assert (bottom - top).tolist() == pytest.approx([-72, 144])
    assert "(c1) at (-1.0000, 0.0000)" in CHAIN.to_tikz(positions=positions)


def test_positions_that_invert_an_edge_emit_a_note():
    with pytest.warns(ff.Note, match="concept 0 should have a greater y than concept 1"):
        CHAIN.to_svg(positions={0: (0, 0), 1: (0, 1)})


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        ({0: (0, 1)}, "no x and y for concept 1"),
        (pl.DataFrame({"concept": [0, 1, 1], "x": 0, "y": [2, 1, 0]}), "several rows for concept 1"),
        ({0: 1, 1: 0}, "must be a table"),
        ({0: (0, np.inf), 1: (0, 0)}, "not a finite number"),
        (pl.DataFrame({"concept": [0, 1], "x": [0, 0]}), "no column 'y'"),
    ],
)
def test_invalid_positions_are_rejected(positions, message):
    with pytest.raises(ff.InputError, match=message):
        CHAIN.to_svg(positions=positions)


def test_long_name_without_spaces_keeps_its_first_characters():
    name = "Donaudampfschifffahrtsgesellschaft" * 3
    assert f"{name[:59]}…" in extract_labels(ff.Lattice({name: ["boat"]}).to_svg())


def test_tikz_has_each_node_and_edge():
    lattice = ANIMALS.lattice()
    tikz = lattice.to_tikz()
    assert tikz.count(r"\node[concept]") == len(lattice)
    assert all(f"(c{upper}) -- (c{lower});" in tikz for lower, upper in lattice.edges.rows())
    assert tikz in lattice.to_tikz(standalone=True)


def test_tikz_escapes_every_special_character():
    tikz = ff.Lattice({"\\input{a_b}\n$1 & 5%": ["#^~ x<=3"]}).to_tikz()
    assert r"{\textbackslash{}input\{a\_b\}\textbackslash{}u000a\$1 \& 5\%};" in tikz
    assert r"{\#\textasciicircum{}\textasciitilde{} x\textless{}=3};" in tikz
