"""Empty id cells, which are either missing ids or a spreadsheet's merged cells."""

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_output
from tests.examples import list_basket_items, parse_baskets

AMBIGUOUS_CONTENT = "user,item,rating\nu,p,5\n,q,4\nv,p,3\n,r,2\nu,s,1\n"


def test_empty_ids_among_recurring_ids_are_ambiguous(write_file):
    with pytest.raises(ff.InputError, match=r"line 3: 2 of the first 5 lines name no user.*`merged=True`"):
        ff.read_ratings(write_file(AMBIGUOUS_CONTENT))


@pytest.mark.parametrize(("merged", "expected_users"), [(True, "uuuvv"), (False, "uuv")], ids=["fill", "drop"])
def test_merged_option_fills_or_drops_empty_ids(write_file, merged, expected_users):
    ratings = ff.read_ratings(write_file(AMBIGUOUS_CONTENT), merged=merged)
    assert ratings.frame["user"].to_list() == list(expected_users)


def test_merged_option_applies_on_the_command_line(write_file):
    output = read_cli_output("recommend", write_file(AMBIGUOUS_CONTENT), "--merged", "--user", "v", "--like", "3", "5")
    assert output.splitlines()[1].startswith("v,q,")


def test_blank_label_ends_the_forward_fill(write_file):
    ratings = ff.read_ratings(write_file("user,item,rating\nu,p,5\n,q,4\nv,p,3\n,r,2\n(blank),r,4\n,s,1\n"))
    assert ratings.frame.rows() == [("u", "p", 5), ("u", "q", 4), ("v", "p", 3), ("v", "r", 2)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [("order,item\n1,p\n1,q\n,r\n,s\n2,q\n", "pq q"), ("order,item\n1,p\n1,q\n,r\n,s\n2,q\n2,r\n", "pq qr")],
    ids=["one id repeats", "every id repeats"],
)
def test_empty_ids_are_dropped_if_ids_repeat_on_consecutive_lines(write_file, content, expected):
    assert list_basket_items(ff.read_baskets(write_file(content))) == parse_baskets(expected)
