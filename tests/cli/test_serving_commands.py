"""`fastfca similar`, `score` and `update`, and `recommend` for visitors and with files of pairs."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_output, read_cli_table
from tests.examples import SAMPLES

RATINGS = SAMPLES / "ratings.csv"
FILMS = SAMPLES / "films.csv"


@pytest.fixture(scope="module")
def model():
    return ff.WeightedRAPS().fit(ff.read_ratings(RATINGS))


@pytest.fixture(scope="module")
def serving_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "serving.model"
    read_cli_output("fit", RATINGS, "--no-users", "-o", path)
    return path


def test_serving_file_gives_a_visitor_the_list_and_reasons_of_the_library(model, serving_path):
    table = read_cli_table("recommend", serving_path, "--liked", 1, "--liked", 7, "--titles", FILMS, "--explain")
    expected = model.recommend_for([1, 7])
    assert_frame_equal(table.select(expected.columns), expected)
    assert table["reason"].equals(ff.format_reasons(model.explain_for([1, 7], expected["item"]), FILMS)["reason"])


def test_history_file_gives_the_list_of_the_known_user(model, serving_path, write_file):
    history_path = write_file(pl.read_csv(RATINGS).filter(user=5).drop("user").write_csv())
    actual = read_cli_table("recommend", serving_path, "--history", history_path)
    assert_frame_equal(actual, model.recommend(5).drop("user"))


def test_serving_file_has_no_users_to_recommend_to(serving_path):
    assert "saved without users" in read_cli_error("recommend", serving_path)


def test_similar_items_have_both_titles(model, serving_path):
    table = read_cli_table("similar", serving_path, "--item", 2, "-n", 3, "--titles", FILMS)
    assert_frame_equal(table.drop("title", "similar_title"), model.find_similar_items(2, n=3))
    assert set(table["title"]) == {"Signal from Tethys"}


def test_score_keeps_the_rows_of_ignored_ids(model, write_file):
    path = write_file("user,item\n1,5\nguest,5\n2,9\n")
    assert "guest" in read_cli_error("score", RATINGS, path)
    scores = read_cli_table("score", RATINGS, path, "--unknown", "ignore")["score"].to_list()
    assert scores == [pytest.approx(model.score_pairs(1, 5)), None, pytest.approx(model.score_pairs(2, 9))]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("user,item\n1,5\n,\n  \n2,9\n", id="blank rows"),
        pytest.param("user,item\n1.0,5.0\n2.0,9.0\n", id="integers as pandas writes floats"),
        pytest.param("Pairs to score\n\nuser,item\n1,5\n2,9\n", id="title"),
    ],
)
def test_file_of_pairs_is_read_as_ratings_are(model, write_file, content):
    scores = read_cli_table("score", RATINGS, write_file(content))["score"]
    assert scores.to_list() == pytest.approx(model.score_pairs([1, 2], [5, 9]))


def test_files_of_pairs_filter_each_user(model, write_file):
    candidates = {1: range(1, 20), 2: range(10, 30)}
    lines = [f"{user},{item}\n" for user, items in candidates.items() for item in items]
    top_item = model.recommend(1, candidates=candidates)["item"][0]
    options = ["--candidate-pairs", write_file("user,item\n" + "".join(lines), "candidates.csv")]
    options += ["--exclude-pairs", write_file(f"user,item\n1,{top_item}\n", "exclusions.csv")]
    expected = model.recommend(candidates=candidates, exclude={1: [top_item]})
    assert_frame_equal(read_cli_table("recommend", RATINGS, *options), expected)


def test_fallback_serves_an_unknown_user_beside_explained_ones():
    options = ["--user", "guest", "--user", 1, "-n", 1, "--fallback", "popular", "--explain"]
    table = read_cli_table("recommend", RATINGS, *options)
    assert table["user"].to_list() == ["guest", "1"]
    assert [reason.split()[0] for reason in table["reason"]] == ["Popular", "Because"]


def test_update_reads_the_columns_of_the_fit_and_then_removes(write_file, tmp_path):
    old_path = write_file("who,what,how_many\n1,a,2\n1,b,1\n2,a,1\n3,c,1\n", "old.csv")
    column_options = ["--user-column", "who", "--item-column", "what", "--count-column", "how_many"]
    read_cli_output("fit", old_path, *column_options, "-o", tmp_path / "old.model")
    new_path = write_file("who,what,how_many\n1,a,-1\n4,b,3\n", "new.csv")
    removals = ["--remove-user", 2, "--remove-item", "c"]
    read_cli_output("update", tmp_path / "old.model", new_path, *removals, "-o", tmp_path / "new.model")
    actual = ff.load(tmp_path / "new.model").ratings.frame.drop("rating")
    assert actual.rows() == [(1, "a", 1), (1, "b", 1), (4, "b", 3)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recommend", RATINGS, "--liked", 1, "--user", 1], "does not go with --liked"),
        (["recommend", RATINGS, "--exclude", 1, "--exclude-pairs", RATINGS], "does not go with --exclude-pairs"),
        (["score", RATINGS, FILMS], "columns user and item"),
        (["update", RATINGS, "--remove-user", 1, "-o", "unused.model"], "is not a model"),
    ],
)
def test_contradictory_arguments_are_rejected(arguments, message):
    assert message in read_cli_error(*arguments)
