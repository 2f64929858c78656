"""Cells that list several items, and the `joined` option."""

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_table
from tests.examples import list_basket_items, parse_baskets

LIST_CELLS = {
    "braces": ("{p,q}\n{q}\n", parse_baskets("pq q")),
    "Python lists": ("['p', 'q']\n['q']\n", parse_baskets("pq q")),
    "NumPy arrays": ("order,items\n1,[3 4]\n2,[4]\n", [[3, 4], [4]]),
    "JSON with escapes": (
        'order,items\n1,"[""\\u00e9"", ""\\ud83c\\udf75""]"\n2,[]\n',
        [["\u00e9", "\U0001f375"], []],
    ),
    "commas": ('TID,Items\nT1,"p, q"\nT2,"q,r"\n', parse_baskets("pq qr")),
    "numbers with spaces": ("order,items\n1,3 4\n2,4\n", [[3, 4], [4]]),
}


@pytest.mark.parametrize(("content", "expected"), LIST_CELLS.values(), ids=LIST_CELLS)
def test_list_cell_is_split_into_items(write_file, content, expected):
    assert list_basket_items(ff.read_baskets(write_file(content))) == expected


SINGLE_ITEM_CELLS = {
    "words": ("order,item\n1,green tea\n2,plum jam\n", [["green tea"], ["plum jam"]]),
    "digit groups": ("order,item\n1,4006 3339\n2,5000 6379\n", [["4006 3339"], ["5000 6379"]]),
}


@pytest.mark.parametrize(("content", "expected"), SINGLE_ITEM_CELLS.values(), ids=SINGLE_ITEM_CELLS)
def test_item_name_with_a_space_is_not_split(write_file, content, expected):
    assert list_basket_items(ff.read_baskets(write_file(content))) == expected


AMBIGUOUS_CONTENT = "order,items\n1,tea jam\n2,tea\n3,jam  ham\n"


def test_recurring_words_in_a_cell_are_ambiguous(write_file):
    with pytest.raises(ff.InputError, match=r'could be one item or several.*`joined=" "`'):
        ff.read_baskets(write_file(AMBIGUOUS_CONTENT))


JOINED_OPTIONS = {
    "space": (AMBIGUOUS_CONTENT, " ", [["jam", "tea"], ["tea"], ["ham", "jam"]]),
    "false with spaces": (AMBIGUOUS_CONTENT, False, [["tea jam"], ["tea"], ["jam  ham"]]),
    "false with commas": ('"p, q"\n"r, s"\n', False, [["p, q"], ["r, s"]]),
    "slash without a header": ("a p/q\nq/b r\n", "/", [["a p", "q"], ["b r", "q"]]),
    "plus with a repeated order": ("order,item\n2,p+q\n1,r\n2,s\n", "+", parse_baskets("r pqs")),
}


@pytest.mark.parametrize(("content", "joined", "expected"), JOINED_OPTIONS.values(), ids=JOINED_OPTIONS)
def test_joined_option_sets_the_item_separator(write_file, content, joined, expected):
    assert list_basket_items(ff.read_baskets(write_file(content), joined=joined)) == expected


def test_joined_option_applies_to_a_context(write_file):
    assert ff.read_context(write_file(AMBIGUOUS_CONTENT), joined=" ").extent("jam") == [1, 3]


@pytest.mark.parametrize(("joined", "itemset_count"), [(" ", 5), ("none", 3)], ids=["space", "none"])
def test_joined_option_applies_on_the_command_line(write_file, joined, itemset_count):
    itemsets = read_cli_table("itemsets", write_file(AMBIGUOUS_CONTENT), "--joined", joined, "--min-count", "1")
    assert len(itemsets) == itemset_count


def test_list_cell_with_a_price_is_rejected(write_file):
    with pytest.raises(ff.InputError, match="cannot share a quantity or a price"):
        ff.read_baskets(write_file("order,item,price\n1,p+q,3\n"), joined="+")
