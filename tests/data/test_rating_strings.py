"""Ratings that are written as text, such as "4 stars" or "4/5"."""

import pytest

import fastfca as ff

# Each is the ratings 4, 1 and 2.5.
RATING_STRINGS = {
    "stars suffix": ("4 stars", "1\xa0Star", "2.5 stars"),
    "fractions": ("4/5", "1 / 5", "2,5/5"),
    "out of 5": ("4.0 out of 5 stars", "1.0 out of 5 stars", "Rated 2.5 out of 5"),
    "star symbols": ("★★★★☆", "⭐\ufe0f", "★★½"),
    "symbol suffix": ("4★", "1", "2.5*"),
    "percentages": ("4%", "1 %", "2.5%"),
}
SENTIMENT_LABELS = {
    "like and dislike": ("like", "dislike"),
    "adjectives": ("Very good", "OK", "Poor"),
    "thumbs": ("👍", "👎"),
    "numbered answers": ("5 - Best", "1 - Worst", "9 - No answer"),
    "asterisks": ("***", "*"),
}
POSSIBLE_RATINGS = RATING_STRINGS | SENTIMENT_LABELS
OTHER_TEXT = {
    "constant": ("web", "web"),
    "date": ("2024-01-02",),
    "varied notes": [f"note {index}" for index in range(12)],
}
CATEGORIES = {
    "event types": ("like", "like", "view"),
    "numbered cities": ("1 - Oslo", "2 - Rome"),
    "delivery times": ("2-day", "1-day"),
    "sizes": ("S (4)", "M (8)"),
    "month and day": ("5/10", "5/20", "5/11"),
}
INCONSISTENT_RATINGS = {
    "two denominators": ("4/5", "8/10"),
    "stars and percentage": ("4 stars", "80%"),
    "number and asterisk": ("4", "*"),
    "filled and empty stars": ("★", "☆☆☆"),
    "number and word": ("4", "good"),
    "percentage and number": ("80%", "0.9"),
    "above the denominator": ("4/5", "7/5"),
    "two star counts": ("★☆☆", "★★☆☆☆"),
}


def format_rows(cells):
    return "".join(f"u;{item};{cell}\n" for item, cell in enumerate(cells))


def format_table(column_name, cells):
    return f"user;item;{column_name}\n{format_rows(cells)}"


LAYOUT_FORMATTERS = {
    "long": lambda cells: format_table("rating", [*cells, ""]),
    "no header": format_rows,
    "wide": lambda cells: f"user;p;q;r;remark\nu;{';'.join(cells)};late\nv;;;;\n",
}


@pytest.mark.parametrize("format_content", LAYOUT_FORMATTERS.values(), ids=LAYOUT_FORMATTERS)
@pytest.mark.parametrize("cells", RATING_STRINGS.values(), ids=RATING_STRINGS)
def test_rating_strings_are_parsed_to_numbers(write_file, cells, format_content):
    ratings = ff.read_ratings(write_file(format_content(cells)))
    assert ratings.frame["rating"].to_list() == [4, 1, 2.5]


@pytest.mark.parametrize("cells", POSSIBLE_RATINGS.values(), ids=POSSIBLE_RATINGS)
def test_possible_ratings_in_an_unknown_column_are_not_read_as_implicit_likes(write_file, cells):
    with pytest.raises(ff.InputError, match="column 'verdict' could be one"):
        ff.read_ratings(write_file(format_table("verdict", cells)))


@pytest.mark.parametrize("cells", CATEGORIES.values(), ids=CATEGORIES)
def test_few_distinct_words_in_an_unknown_column_need_the_rating_option(write_file, cells):
    with pytest.raises(ff.InputError) as raised:
        ff.read_ratings(write_file(format_table("verdict", cells)))
    assert raised.value.suggestions == [{"rating": False}]


@pytest.mark.parametrize("cells", OTHER_TEXT.values(), ids=OTHER_TEXT)
def test_other_text_in_an_unknown_column_gives_implicit_likes_with_a_warning(write_file, cells):
    with pytest.warns(ff.Note, match="each line counts as a like"):
        ratings = ff.read_ratings(write_file(format_table("verdict", cells)))
    assert ratings.scale == (1, 1)


@pytest.mark.parametrize("cells", INCONSISTENT_RATINGS.values(), ids=INCONSISTENT_RATINGS)
def test_rating_strings_without_a_common_scale_are_rejected(write_file, cells):
    with pytest.raises(ff.InputError, match=r"line 3, column 'rating': .* is (on another scale|not a number)"):
        ff.read_ratings(write_file(format_table("rating", cells)))
