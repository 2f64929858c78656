"""`fastfca recommend`, `fit` and `evaluate`."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_output, read_cli_table, run_cli
from tests.examples import SAMPLES

RATINGS = SAMPLES / "ratings.csv"
FILMS = SAMPLES / "films.csv"

MODELS = {"weighted-raps": ff.WeightedRAPS((3, 5)), "raps": ff.RAPS((3, 5)), "slope-one": ff.SlopeOne(like=(3, 5))}


@pytest.mark.parametrize("model_name", MODELS)
def test_piped_output_equals_the_library_result(model_name):
    options = ["--model", model_name, "--like", 3, 5, "-n", 4, "--user", 9, "--user", 2]
    expected = MODELS[model_name].fit(ff.read_ratings(RATINGS)).recommend([9, 2], n=4)
    assert_frame_equal(read_cli_table("recommend", RATINGS, *options), expected)


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "films.model"
    read_cli_output("fit", RATINGS, "-o", path)
    return path


def test_saved_model_gives_the_same_recommendations_as_its_ratings(model_path):
    options = ["--user", 5, "--titles", FILMS, "--explain"]
    expected = read_cli_table("recommend", RATINGS, "--model", "weighted-raps", *options)
    assert read_cli_table("recommend", model_path, *options).equals(expected)


def test_model_option_is_rejected_for_a_saved_model(model_path):
    assert "already fitted" in read_cli_error("recommend", model_path, "--model", "raps")


def test_truncated_model_is_rejected_by_name(model_path, write_file):
    truncated_path = write_file(model_path.read_bytes()[:-200], "films.model")
    assert "films.model: the file is cut short" in read_cli_error("recommend", truncated_path)


def test_explanations_use_titles_and_identify_fallback_items(write_file):
    ratings_path = write_file("u,p,5\nu,q,4\nw,p,4\nw,q,5\nv,p,5\nx,r,1\n")
    titles_path = write_file("id,title\np,Pan\nq,Quill\n", "titles.csv")
    query_options = ["--model", "raps", "--user", "v", "--user", "x", "-n", 1, "--fallback", "popular"]
    explanation_options = ["--titles", titles_path, "--explain", "--min-support", 2]
    table = read_cli_table("recommend", ratings_path, *query_options, *explanation_options)
    assert table.select("title", "reason").rows() == [
        ("Quill", "Because you liked “Pan”. 100% of the 2 people who liked “Pan” and rated this liked it too."),
        ("Pan", "Popular with other users."),
    ]


@pytest.mark.usefixtures("terminal")
def test_terminal_output_is_truncated_with_a_hint():
    output = run_cli("recommend", RATINGS, "--titles", FILMS).stdout
    assert len(output.splitlines()) < 30
    assert "rows. Pipe the command" in output


TABLE_READERS = {"csv": pl.read_csv, "parquet": pl.read_parquet, "json": pl.read_json, "xlsx": pl.read_excel}


@pytest.mark.parametrize("suffix", TABLE_READERS)
def test_output_suffix_selects_the_file_format(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    assert run_cli("recommend", RATINGS, "-o", path).stdout == ""
    assert_frame_equal(TABLE_READERS[suffix](path), read_cli_table("recommend", RATINGS), check_dtypes=False)


@pytest.fixture(scope="module")
def plot_path(tmp_path_factory):
    return tmp_path_factory.mktemp("plot") / "figures.svg"


@pytest.fixture(scope="module")
def paper_raps_rows(data_directory, plot_path):
    """The RAPS rows of `evaluate --paper` on MovieLens 100K. The same run writes `plot_path`."""
    table = read_cli_table("evaluate", data_directory / "ratings/ml-100k/u.data", "--paper", "--plot", plot_path)
    return table.filter(model="raps")


def test_paper_evaluation_gives_the_expected_precision_for_each_interval(paper_raps_rows):
    assert paper_raps_rows["like"].to_list() == ["[5,5]", "[4,5]", "[3,5]"]
    assert paper_raps_rows["precision_type1"].to_list() == pytest.approx([0.1614, 0.4702, 0.7381], abs=5e-5)


def test_paper_evaluation_reports_fit_times(paper_raps_rows):
    assert paper_raps_rows["fit_seconds"].min() > 0


@pytest.mark.usefixtures("paper_raps_rows")
def test_plot_option_writes_an_svg_file(plot_path):
    assert "<svg" in plot_path.read_text()
