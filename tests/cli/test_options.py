"""A command's option either takes effect or is rejected."""

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_table
from tests.examples import SAMPLES

RATINGS = SAMPLES / "ratings.csv"
INVOICES = SAMPLES / "invoices.csv"
DRINKS = SAMPLES / "drinks.csv"


@pytest.fixture
def saved_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ff.RAPS().fit(ff.read_ratings(RATINGS)).save("model")
    ff.association_rules([["p", "q"]] * 2).save("rules")
    ff.read_context(DRINKS).lattice().save("lattice")


@pytest.mark.usefixtures("saved_files")
@pytest.mark.parametrize(
    "arguments",
    [
        ["recommend", "model", "--scale", 1, 9],
        ["recommend", "model", "--duplicates", "mean"],
        ["recommend", "model", "--min-support", 1],
        ["rules", "rules", "--exclude", "p"],
        ["rules", "rules", "--utility", "none"],
        ["rules", "rules", "--price", "cost"],
        ["rules", "rules", "-n", 3],
        ["lattice", "lattice", "--scale", "nominal"],
        ["lattice", "lattice", "--labels", "full"],
        ["lattice", "lattice", "--stability", "--edges"],
        ["lattice", "lattice", "--extents", "-o", "out.svg"],
        ["lattice", "lattice", "--min-count", 2, "-o", "out.cxt"],
        ["implications", "lattice", "--like", 4, 5],
        ["itemsets", INVOICES, "--top", 3, "--utility", "none"],
    ],
    ids=lambda arguments: f"{arguments[0]} {arguments[2]}",
)
def test_option_without_effect_is_rejected_by_name(arguments):
    option = arguments[2]
    assert read_cli_error(*arguments).startswith(f"Error: {option} ")


@pytest.mark.usefixtures("saved_files")
def test_reading_options_describe_the_baskets_for_saved_rules(write_file):
    baskets_path = write_file("ref,thing\n7,p\n")
    table = read_cli_table("rules", "rules", "--recommend", baskets_path, "--basket", "ref", "--item", "thing")
    assert table.select("basket", "item").rows() == [(7, "q")]


def test_itemsets_without_utilities_are_frequent_itemsets():
    assert "support" in read_cli_table("itemsets", INVOICES, "--utility", "none").columns


@pytest.fixture
def people_path(write_file):
    return write_file("name,age,city\nann,30,Ash\nbo,40,Elm\n")


def test_column_without_a_scale_is_rejected_by_name(people_path):
    assert "does not list 'city'" in read_cli_error("lattice", people_path, "--scale", "age=nominal")


def test_scale_none_drops_a_column(people_path):
    assert len(read_cli_table("lattice", people_path, "--scale", "age=nominal", "--scale", "city=none")) == 4


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], ""), (["--min-support", 1], " 100% of the 1 person who liked item p and rated this liked it too.")],
    ids=["default", "min-support 1"],
)
def test_explanation_omits_the_rating_of_a_single_other_user(write_file, flags, expected):
    ratings_path = write_file("user,item,rating\nann,p,5\nann,q,4.5\nann,r,1\nnew,p,5\n")
    table = read_cli_table("recommend", ratings_path, "--user", "new", "-n", 1, "--explain", *flags)
    assert table["reason"].to_list() == [f"Because you liked item p.{expected}"]
