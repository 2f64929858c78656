"""The splits and the output of `fastfca evaluate`."""

import polars as pl
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_table, run_cli
from tests.examples import SAMPLES

RATINGS = SAMPLES / "ratings.csv"


def test_dates_are_cut_in_time_and_list_metrics_come_first():
    table = read_cli_table("evaluate", RATINGS)
    expected = ff.evaluate(ff.WeightedRAPS(), ff.split(ff.read_ratings(RATINGS), by="cut"))
    assert table.columns[:4] == ["model", "ndcg_at_n", "ndcg_low", "ndcg_high"]
    assert table["model"].to_list() == ["weighted-raps", "raps", "slope-one", "popular", "recent", "everything"]
    assert table.select("ndcg_at_n", "split").row(0) == pytest.approx(expected.select("ndcg_at_n", "split").row(0))


@pytest.mark.parametrize(
    ("options", "description"),
    [
        (["--by", "time"], "last 20% of each user"),
        (["--last", 2], "last 2 of each user"),
        (["--at", "2023-12-01", "--include-seen"], "cut at 2023-12-01, with repeats"),
        (["--at", 1701388800, "--until", "2023-12-20"], "cut at 2023-12-01 until 2023-12-20"),
        (["--timestamp-column", "none"], "random 20% of each user"),
    ],
)
def test_options_select_the_split(options, description):
    assert set(read_cli_table("evaluate", RATINGS, "--model", "raps", *options)["split"]) == {description}


@pytest.mark.parametrize("first_time", [0, 1_700_000_000], ids=["positions", "dates without a returning user"])
def test_data_that_cannot_be_cut_is_split_for_each_user(write_file, first_time):
    lines = [f"{user},{item},{first_time + 100 * user + item}\n" for user in range(10) for item in range(5)]
    path = write_file("user,item,timestamp\n" + "".join(lines))
    assert set(read_cli_table("evaluate", path)["split"]) == {"last 20% of each user"}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_lists_from_the_exported_training_set_get_the_metrics_of_their_model(tmp_path, suffix):
    train_path = tmp_path / "train.csv"
    lists_path = tmp_path / f"other.{suffix}"
    run_cli("evaluate", RATINGS, "--model", "raps", "--export-train", train_path)
    run_cli("recommend", train_path, "--model", "raps", "-o", lists_path)
    table = read_cli_table("evaluate", RATINGS, "--model", "raps", "--lists", lists_path, "--per-user")
    values = [table.filter(pl.col("model") == name).drop("model") for name in ("raps", "other")]
    assert values[0]["ndcg_at_n"].sum() > 0
    assert values[0].equals(values[1])


@pytest.mark.usefixtures("terminal")
def test_terminal_output_names_the_split():
    assert "split: cut at 20" in run_cli("evaluate", RATINGS, "--model", "raps").stdout


def test_count_given_as_hidden_points_to_last():
    assert "--last 1" in read_cli_error("evaluate", RATINGS, "--hidden", 1)


def test_paper_comparison_has_only_its_own_columns():
    columns = read_cli_table("evaluate", RATINGS, "--paper").columns
    assert columns[:3] == ["like", "model", "precision_type1"]
    assert columns[-1] == "recommend_seconds"
