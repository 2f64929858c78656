"""`fastfca context`, `lattice`, `implications`, `subgroups` and `patterns`."""

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_output, read_cli_rows, read_cli_table, run_cli

FILE_PREFIXES = {"svg": "<svg", "dot": "digraph", "cxt": "B\n", "tikz": "\\begin{tikz", "tex": "\\documentclass"}


@pytest.fixture
def context_path(write_file):
    return write_file(",flies,fur\nbat,X,X\ncat,,X\nowl,X,\neel,,\nmoth,X,X\n")


def test_extents_option_lists_the_concepts_with_their_extents(context_path, tmp_path):
    expected = ff.read_context(context_path).concepts(extents=True).rows()
    assert read_cli_rows("lattice", context_path, "--extents", "--save", tmp_path / "saved") == expected


def test_edges_option_lists_the_edges_of_a_saved_lattice(context_path, tmp_path):
    read_cli_table("lattice", context_path, "--save", tmp_path / "saved")
    expected = ff.read_context(context_path).lattice().edges.rows()
    assert read_cli_table("lattice", tmp_path / "saved", "--edges").rows() == expected


def test_stability_option_lists_the_stability_of_frequent_concepts(context_path):
    expected = ff.read_context(context_path).lattice(3).stability().rows()
    assert read_cli_rows("lattice", context_path, "--min-count", 3, "--stability") == expected


@pytest.mark.parametrize("suffix", FILE_PREFIXES)
def test_output_suffix_selects_the_file_format(context_path, tmp_path, suffix):
    output_path = tmp_path / f"out.{suffix}"
    run_cli("lattice", context_path, "-o", output_path)
    assert output_path.read_text().startswith(FILE_PREFIXES[suffix])


def test_implications_use_the_scaled_attributes(write_file):
    path = write_file("name,size\na,1\nb,2\n")
    assert read_cli_rows("implications", path, "--scale", "size=ordinal") == [([], ["size<=2"], 2)]


def test_scale_option_takes_thresholds(write_file):
    path = write_file("name,age\nann,17\nbo,70\n")
    table = read_cli_table("context", path, "--scale", "age=18,60")
    assert table.to_dict(as_series=False) == {
        "object": ["ann", "bo"],
        "age>=18": [False, True],
        "age>=60": [False, True],
    }


def test_context_command_selects_reduces_and_transposes(context_path, tmp_path):
    context = ff.read_context(context_path)
    read_cli_output("context", context_path, "--reduce", "--transpose", "-o", tmp_path / "out.cxt")
    assert ff.read_context(tmp_path / "out.cxt") == context.reduce().transpose()
    output = read_cli_output("context", context_path, "--object", "owl", "--object", "cat", "--attribute", "fur")
    assert output.split() == ["object,fur", "owl,false", "cat,true"]
    assert read_cli_rows("context", context_path, "--clarify", "--arrows") == context.clarify().compute_arrows().rows()


@pytest.mark.parametrize(
    ("flags", "compute_expected"),
    [
        (["--exact"], lambda context: context.lattice().stability(exact=True)),
        (["--generators"], lambda context: context.lattice().find_generators()),
        (["--coordinates"], lambda context: context.lattice().compute_layout()),
        (["--rules", "--min-confidence", 0.5], lambda context: context.lattice().mine_rules(0.5).frame),
        (["--aoc"], lambda context: context.build_aoc_poset().concepts),
        (["--aoc", "--edges"], lambda context: context.build_aoc_poset().edges),
    ],
)
def test_lattice_flags_output_the_tables_of_the_library(context_path, flags, compute_expected):
    assert read_cli_rows("lattice", context_path, *flags) == compute_expected(ff.read_context(context_path)).rows()


def test_positions_option_reads_edited_coordinates(context_path, tmp_path):
    positions = tmp_path / "positions.csv"
    positions.write_text("concept,x,y\n0,0,2\n1,-3,1\n2,3,1\n3,0,0\n")
    read_cli_output("lattice", context_path, "--positions", positions, "-o", tmp_path / "out.tikz")
    assert "(c1) at (-3.0000, 1.0000)" in (tmp_path / "out.tikz").read_text()


@pytest.mark.parametrize(
    "flags", [["--edges", "--rules"], ["--aoc", "--exact"], ["--min-confidence", 0.5], ["--positions", "p.csv"]]
)
def test_lattice_rejects_an_option_without_effect(context_path, flags):
    assert "go" in read_cli_error("lattice", context_path, *flags)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_background_is_given_as_text_or_as_an_exported_basis(write_file, tmp_path, suffix):
    path = write_file(",hot,cold,sweet\ntea,X,,X\ncola,,X,X\nwater,,,\n")
    assert read_cli_rows("implications", path, "--background", "hot -> sweet") == [(["cold"], ["sweet"], 1)]
    basis_path = tmp_path / f"basis.{suffix}"
    read_cli_output("implications", path, "-o", basis_path)
    assert read_cli_rows("implications", path, "--basis", "proper-premises", "--background", basis_path) == []


def test_background_file_may_have_plain_names_and_blank_rows(write_file):
    path = write_file(",hot,cold,sweet\ntea,X,,X\ncola,,X,X\nwater,,,\n")
    background_path = write_file('premise,conclusion\nhot,sweet\n,\n"cold, hot",sweet\n', "known.csv")
    assert read_cli_rows("implications", path, "--background", background_path) == [(["cold"], ["sweet"], 1)]
    invalid_path = write_file("premise,conclusion\nhot,sweet\n[cold,sweet\n", "invalid.csv")
    assert "line 3, column 'premise'" in read_cli_error("implications", path, "--background", invalid_path)


def test_stability_follows_the_extents(context_path):
    table = read_cli_table("lattice", context_path, "--extents", "--stability")
    assert table.columns == ["intent", "count", "extent", "stability_low", "stability_high"]


@pytest.fixture
def table_path(write_file):
    return write_file("size,colour,sold\n1,red,no\n3,red,yes\n3,blue,no\n4,red,yes\n8,red,no\n")


@pytest.mark.parametrize("target", ["sold", "sold=yes"])
def test_subgroups_command_finds_intervals_and_categories(table_path, target):
    pattern = [
        {"attribute": "size", "low": 3, "high": 4, "value": None},
        {"attribute": "colour", "low": None, "high": None, "value": "red"},
    ]
    assert read_cli_rows("subgroups", table_path, "--target", target, "--top", 1) == [(pattern, 2, 2, 1, 0.24)]


def test_subgroups_command_suggests_a_value_for_the_target(table_path):
    assert read_cli_error("subgroups", table_path, "--target", "colour").endswith("--target colour=blue")


def test_patterns_command_takes_a_width_for_a_column(table_path):
    rows = read_cli_rows("patterns", table_path, "--min-count", 3, "--max-width", "size=1")
    assert rows == [(5, []), (3, [{"attribute": "size", "low": 3, "high": 4}])]
