"""Files that give each item a title or a utility."""

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_output


@pytest.fixture
def recommend_with_titles(write_file):
    """A function that returns the command line's output for a titles file. The one recommendation is item 2."""
    ratings_path = write_file("u,1,5\nu,2,5\nv,1,5\n", "ratings.csv")

    def recommend(titles):
        return read_cli_output("recommend", ratings_path, "--user", "v", "--titles", write_file(titles))

    return recommend


TITLE_FILES = {
    "no header": "1,2003,Up\n2,2004,Dune\n",
    "first id column matches": "id,book_id,title\n1,2,Up\n2,77,Dune\n",
    "second id column matches": "id,book_id,title\n2,1,Up\n3,2,Dune\n",
    "movie and year": "id,movie,year\n1,Up,2009\n2,Dune,2021\n",
    "song and artist": "id,song,artist\n1,Up,Ann\n2,Dune,Ann\n",
    "name and stock": "id,name,stock\n1,Up,2\n2,Dune,1\n",
}


@pytest.mark.parametrize("content", TITLE_FILES.values(), ids=TITLE_FILES)
def test_id_and_title_columns_are_inferred(recommend_with_titles, content):
    assert recommend_with_titles(content).endswith(",Dune\n")


@pytest.mark.parametrize("title", ["2.50", "0"], ids=["trailing zero", "zero"])
def test_numeric_title_is_read_verbatim(recommend_with_titles, title):
    assert recommend_with_titles(f"id,title\n1,1917\n2,{title}\n").endswith(f",{title}\n")


def test_two_possible_utility_columns_are_ambiguous(write_file):
    with pytest.raises(ff.InputError, match=r"'price' and column 'profit'.*Call the right one 'utility'"):
        ff.association_rules([["p", "q"]], utility=write_file("item,price,profit\np,2,1\nq,3,1\n"))


@pytest.mark.parametrize("is_utility", [True, False], ids=["utility", "item values"])
def test_ambiguous_number_suggests_no_option_that_the_table_cannot_take(write_file, is_utility):
    path = write_file('item,price\np,"1,200"\nq,"3,400"\n')
    baskets = [["p", "q"]] * 2
    with pytest.raises(ff.InputError, match=r"line 2.*thousands mark.*Save it as plain CSV") as error:
        ff.association_rules(baskets, utility=path if is_utility else None).with_item_values(path)
    assert error.value.suggestions == []
