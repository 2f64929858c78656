"""The readers infer a file's layout and header, or raise an error that names the option to pass."""

import pytest

import fastfca as ff
from tests.examples import list_basket_items, parse_baskets

BASKET_LAYOUTS = {
    "padded lines": ("p,q,r\np,,\nq\n", parse_baskets("pqr p q")),
    "lines after a comment": ("# a remark\n3 1 2\n007 7\n", [["1", "2", "3"], ["007", "7"]]),
    "lines after a title": ("Baskets of the shop\n\n1 2 3 4 5\n2 3\n", [[1, 2, 3, 4, 5], [2, 3]]),
    "lines with row numbers": ("1,p,q\n2,q\n3,r\n", parse_baskets("pq q r")),
    "lines with text ids": ("T1,p,q\nT7,q\nT3,r\n", parse_baskets("pq q r")),
    "lines with dates": ("1/2/2024,p,q\n1/2/2024,q\n2/2/2024,r\n", parse_baskets("pq q r")),
    "lines with item counts": ("Item(s),Item 1,Item 2\n2,p,q\n1,q,\n2,q,r\n", parse_baskets("pq q qr")),
    "lines with a repeated first item": ("a1,p\na2,q,r\na1,r\n", [["a1", "p"], ["a2", "q", "r"], ["a1", "r"]]),
    "lines with a caret in an item": ("x^2,p\nq\n", [["p", "x^2"], ["q"]]),
    "numbered items with item counts": ("2 5 7\n1 7\n3 5 7 9\n" * 7, [[5, 7], [7], [5, 7, 9]] * 7),
    "few lines that begin with their lengths": ("1 2\n2 3 4\n3 4 5 6\n", [[1, 2], [2, 3, 4], [3, 4, 5, 6]]),
    "numbered header with ids": ("Who,Ware1,Ware2\nAnn,p,q\nBo,q,\n", parse_baskets("pq q")),
    "unquoted items under two names": ("TID,Items\n1,p,q\n2,p,q,r\n", parse_baskets("pq pqr")),
    "labels before a colon": ("T1: p, q\nT2: q\n", parse_baskets("pq q")),
    "names before a colon": ("Ann: p, q, r\nBo: q, r\nCy: p\n", parse_baskets("pqr qr p")),
    "labels before sets": ("t1 = {p, q}\nt2 = {q}\nt3 = {p}\n", parse_baskets("pq q p")),
    "numbered lines of numbers": ("1) 3 4\n2) 1\n3) 2 3 5\n", [[3, 4], [1], [2, 3, 5]]),
    "times before the items": ("9:30,p,q\n9:45,q\n10:05,r\n", parse_baskets("pq q r")),
    "colons inside the items": ("a:p,a:q\nb:q\nc:r\n", [["a:p", "a:q"], ["b:q"], ["c:r"]]),
    "items with the names of roles": ("book\nbook,cart\ncart\n", [["book"], ["book", "cart"], ["cart"]]),
    "one line of numbered items": ("G1,G2\n", [["G1", "G2"]]),
    "header of padded numbers": ("W01,W02\np,q\nq,\n", parse_baskets("pq q")),
    "numbered items with row numbers": (
        "".join(f"{row} 7{' 9' * (row % 2)}\n" for row in range(20)),
        [[7], [7, 9]] * 10,
    ),
    "equal rows of interchangeable words": ("p,q\nq,r\np,r\n", parse_baskets("pq qr pr")),
    "a column for each word": ("p,,r\np,q,r\n,q,r\n", parse_baskets("pr pqr qr")),
    "header of numbered items": ("Item 1,Item 2\np,q\nq,\n", parse_baskets("pq q")),
    "header V1 V2": ("V1,V2\np,q\nq,\n", parse_baskets("pq q")),
    "items V1 V2": ("V1,V2\nV2,q\n", [["V1", "V2"], ["V2", "q"]]),
    "header 0 1 2": ("0,1,2\np,q,r\np,,\n", parse_baskets("pqr p")),
    "items 0 1 2": ("0,1,2\n3,4\n", [[0, 1, 2], [3, 4]]),
    "NA as an item": ("p,NA\nNA,q\n", [["NA", "p"], ["NA", "q"]]),
    "NA as padding": ("5,6,7.0\n5,NA,NA\n6,7,\n", [[5, 6, 7], [5], [6, 7]]),
    "matrix of quantities": ("p,q\n3,1\n0,2\n1,0\n", parse_baskets("pq q p")),
    "one-hot with mixed boolean tokens": ("p,q\nTRUE,x\n,yes\n", parse_baskets("pq q")),
    "one-hot with an unknown id column": ("kasse,p,q\n7,1,0\n3,1,1\n9,0,1\n5,0,1\n", parse_baskets("p pq q q")),
    "one-hot with numeric items": ("501,907\n1,1\n0,1\n", [[501, 907], [907]]),
    "one-hot with an item named All": ("order,p,All\n1,1,1\n2,0,1\n", [["All", "p"], ["All"]]),
    "long without a header": ("1,p\n1,q\n2,q\n", parse_baskets("pq q")),
    "long with flags": ("order,item,gift,promo,web\n1,p,0,1,1\n1,q,0,0,1\n2,p,1,0,0\n", parse_baskets("pq p")),
    "long with quantities and flags": (
        "order,item,quantity,gift,promo\n1,p,1,1,1\n2,q,1,0,1\n3,p,1,0,0\n",
        parse_baskets("p q p"),
    ),
    "long with a caret in the header": ('x^2,order,item\n4,1,"p"\n9,1,"q"\n', parse_baskets("pq")),
    "long with names and stock levels": ("Order,Name,Stock\n1,p,40\n1,q,12\n", parse_baskets("pq")),
}


@pytest.mark.parametrize(("content", "expected"), BASKET_LAYOUTS.values(), ids=BASKET_LAYOUTS)
def test_basket_layout_is_inferred(write_file, content, expected):
    assert list_basket_items(ff.read_baskets(write_file(content))) == expected


UNRECOGNIZED_TABLES = {
    "German header": ("Datum,Rechnung,Artikel,Menge\n1.2.24,1,Tee,1\n2.2.24,2,Brot,3\n", "`basket=` and `item=`"),
    "invoices without a header": (
        "51,p,Tea,6,2.55\n52,q,Jam,1,3.39\n51,r,Ham,2,1.00\n",
        "`basket=0` `item=1`",
    ),
    "header only": ("Item 1,Item 2\n", "holds no baskets after dropping a header line"),
    "ARFF": ("@relation shop\n@attribute p {t}\n@data\nt\n", "ARFF"),
    "unknown boolean tokens": (
        "p,q,r,s\ngot,got,got,not\ngot,not,not,not\nnot,got,got,not\n",
        "cannot tell how the baskets are laid out",
    ),
}


@pytest.mark.parametrize(("content", "message"), UNRECOGNIZED_TABLES.values(), ids=UNRECOGNIZED_TABLES)
def test_unrecognized_table_is_not_read_as_lines_of_items(write_file, content, message):
    with pytest.raises(ff.InputError, match=message):
        ff.read_baskets(write_file(content))


def test_header_option_decides_on_a_possible_heading(write_file):
    assert len(ff.read_baskets(write_file("s\np,q\nq\np,q,r\n"), header=False)) == 4


def test_layout_option_decides_on_a_possible_grid(write_file):
    assert len(ff.read_ratings(write_file("5,3,4\n4,2,5\n5,1,3\n"), layout="long")) == 3


@pytest.mark.parametrize("amount", ["", "quantity", "price", "line_total"])
def test_items_numbered_0_and_1_are_not_flags(write_file, amount):
    lines = ["basket,item", "1,0", "2,1"]
    if amount:
        lines = [f"{line},{cell}" for line, cell in zip(lines, [amount, 1, 1], strict=True)]
    assert list_basket_items(ff.read_baskets(write_file("\n".join(lines)))) == [[0], [1]]


def test_one_hot_sheet_may_have_an_item_called_product(write_file):
    baskets = ff.read_baskets(write_file("basket,product,tea\n1,0,1\n2,1,1\n"))
    assert list_basket_items(baskets) == [["tea"], ["product", "tea"]]


def test_unnamed_last_column_is_not_a_sign_of_row_names(write_file):
    context = ff.read_context(write_file("p,q,r,\n,X,X,a\nX,,X,b\n,X,,c\n"))
    assert context.extent("q") == ["a", "c"]


def test_unnamed_last_column_names_the_objects(write_file):
    context = ff.read_context(write_file("p,q,r,\nX,X,,a\nX,,,b\n,,X,c\n"))
    assert context.extent("p") == ["a", "b"]


class TestColumnNumbersInTheFirstRow:
    CONTENT = "0,1,2\n196,242,3\n"

    def test_row_is_ambiguous(self, write_file):
        with pytest.raises(ff.InputError, match=r"line 1: 0, 1, 2 could be data.*`header=True`"):
            ff.read_ratings(write_file(self.CONTENT))

    @pytest.mark.parametrize(("header", "rating_count"), [(True, 1), (False, 2)], ids=["header", "data"])
    def test_header_option_resolves_the_ambiguity(self, write_file, header, rating_count):
        assert len(ff.read_ratings(write_file(self.CONTENT), header=header)) == rating_count

    def test_row_is_data_if_its_user_recurs(self, write_file):
        assert len(ff.read_ratings(write_file("0,1,2\n0,2,3\n"))) == 2


def format_lines(template, rows):
    return "".join(template.format(*row) for row in rows)


HEADERLESS_RATINGS = {
    "few users": [(1 + index % 3, 70 - index, 1 + index % 4) for index in range(60)],
    "many users": [(1 + index % 40, 70 - index, 1 + index % 4) for index in range(60)],
    "sorted by item": [(1 + index, 1, 2 + index % 4) for index in range(60)],
    "percentages": [(1 + index % 7, 900 - index, index * 37 % 101) for index in range(60)],
}


@pytest.mark.parametrize(
    "template",
    ["{}\t{}\t{}\t881250949\n", "{} {} {}\n", "{},{},{}.5\n", "u{} {} {}\n"],
    ids=["timestamps", "spaces", "fractional ratings", "text users"],
)
@pytest.mark.parametrize("rows", HEADERLESS_RATINGS.values(), ids=HEADERLESS_RATINGS)
class TestRatingsWithoutAHeader:
    @pytest.fixture
    def path(self, write_file, template, rows):
        return write_file(format_lines(template, rows))

    def test_read_baskets_requires_a_layout(self, path):
        with pytest.raises(ff.InputError, match=r'`layout="long"`.*`layout="lines"`'):
            ff.read_baskets(path)

    def test_read_context_requires_a_layout(self, path):
        with pytest.raises(ff.InputError, match=r'`layout="lines"`.*`layout="ratings"`'):
            ff.read_context(path)

    def test_layout_option_groups_by_user_or_by_line(self, path, rows):
        user_count = len({user for user, _, _ in rows})
        assert len(ff.read_baskets(path, layout="long")) == user_count
        assert len(ff.read_context(path, layout="ratings").objects) == user_count
        assert len(ff.read_baskets(path, layout="lines")) == 60


def test_ascending_rows_of_five_numbers_are_baskets(write_file):
    path = write_file(format_lines("{} {} {} {} {}\n", [range(index % 7, 50, 10) for index in range(60)]))
    assert len(ff.read_baskets(path)) == 60
    assert len(ff.read_context(path).objects) == 60


NUMERIC_BASKETS = {
    "ascending in one range": [(index % 7, index % 7 + 1, index % 7 + 3) for index in range(60)],
    "ascending in separate ranges": [(index // 2, 100 + index % 9, 500 + index % 7) for index in range(60)],
    "unordered": [(index % 31, (7 * index + 3) % 31, (11 * index + 5) % 31) for index in range(60)],
    "leading id": [(1000 + 3 * index, index % 9, 10 + index % 7) for index in range(60)],
    "leading item count": [(2, index % 9, 10 + index % 7) for index in range(60)],
}


@pytest.mark.parametrize("read", [ff.read_baskets, ff.read_context], ids=["baskets", "context"])
@pytest.mark.parametrize("rows", NUMERIC_BASKETS.values(), ids=NUMERIC_BASKETS)
def test_rows_of_three_numbers_are_ambiguous(write_file, rows, read):
    with pytest.raises(ff.InputError) as raised:
        read(write_file(format_lines("{} {} {}\n", rows)))
    assert {"layout": "lines"} in raised.value.suggestions


@pytest.mark.parametrize(
    "template", ["{},tea {}\n", "T{} P{}\n", "T{};P{};2\n"], ids=["numeric ids", "text ids", "quantities"]
)
@pytest.mark.parametrize("basket_count", [7, 150], ids="{} baskets".format)
def test_unsorted_invoice_lines_without_a_header_are_grouped(write_file, template, basket_count):
    rows = [(index % basket_count, index % 11) for index in range(450)]
    baskets = ff.read_baskets(write_file(format_lines(template, rows)))
    assert len(baskets) == basket_count
    assert baskets.n_items == 11


@pytest.mark.parametrize(
    "template",
    ["{},{}\n", "{} 90{}\n", "{},1\n", "T{},P{},2024-03-01\n"],
    ids=["overlapping ids", "disjoint ids", "constant item", "dates"],
)
class TestUnsortedInvoiceLinesOrBaskets:
    @pytest.fixture
    def path(self, write_file, template):
        rows = [(1 + index % 150, index % 11) for index in range(450)]
        return write_file(format_lines(template, rows))

    def test_layout_is_ambiguous(self, path):
        with pytest.raises(ff.InputError, match=r'`layout="long"`.*`layout="lines"`'):
            ff.read_baskets(path)

    def test_column_options_select_invoice_lines(self, path):
        assert len(ff.read_baskets(path, basket=0, item=1, quantity=False, price=False)) == 150

    def test_lines_layout_gives_one_basket_for_each_line(self, path):
        assert len(ff.read_baskets(path, layout="lines")) == 450


CONTEXT_QUESTIONS = {
    "rating option": ("ratings", "user,item,liking\n1,p,3\n", {"rating": False}),
    "basket layout": ("baskets", "1,p,2,q\n2,q,1,p\n3,p,1,r\n", {"layout": "lines"}),
    "dayfirst option": (None, "user,item,rating,date\n1,p,1,1/2/2024\n", {"dayfirst": False}),
    "outlier column": (
        "ratings",
        "user,p,q,r,spent\nu,1,4,,300\nv,5,,2,500\nw,5,2,2,700\n",
        {"ignore_columns": ["spent"]},
    ),
    "decimal option": ("ratings", 'user,item,rating\n1,p,"1,250"\n', {"decimal": ","}),
}


@pytest.mark.parametrize(("layout", "content", "answer"), CONTEXT_QUESTIONS.values(), ids=CONTEXT_QUESTIONS)
def test_read_context_suggests_the_options_of_the_other_readers(write_file, layout, content, answer):
    with pytest.raises(ff.InputError) as raised:
        ff.read_context(write_file(content), layout=layout)
    assert any(answer.items() <= suggestion.items() for suggestion in raised.value.suggestions)


QUESTIONS = {
    "labels before recurring items": (
        ff.read_baskets,
        "duck,flies,swims\ndog,runs,swims\neagle,flies\ncat,runs\n",
        {"layout": "lines", "basket": 0},
    ),
    "repeated labels before recurring items": (
        ff.read_baskets,
        "Ann,p,q\nBo,q\nAnn,p\nCy,p,q,r\n",
        {"layout": "lines", "basket": 0},
    ),
    "number of baskets above them": (ff.read_baskets, "30\n1 2 3\n2 3\n1 3 4\n", {"layout": "lines", "header": True}),
    "unknown names above padded rows": (
        ff.read_baskets,
        "First,Second,Third\np,q,r\np,,\nq,r,\n",
        {"layout": "lines", "header": True},
    ),
    "table of words that never recur": (
        ff.read_baskets,
        "fruit,color\napple,red\nmelon,green\nlemon,yellow\n",
        {"layout": "table", "header": True},
    ),
    "ids beside joined items": (
        ff.read_baskets,
        'who,things\n1,"p,q"\n2,"p,r"\n3,q\n',
        {"layout": "long", "basket": "who", "item": "things"},
    ),
    "numbers below a comment": (ff.read_baskets, "# user item rating\n1 2 5\n1 3 4\n2 2 1\n", {"layout": "lines"}),
    "times in place of ratings": (
        ff.read_ratings,
        "1,10,881250949\n1,11,881250950\n2,10,891717742\n",
        {"user": 0, "item": 1},
    ),
    "row numbers before ratings": (
        ff.read_ratings,
        "0,u,p,4\n1,u,q,2\n2,v,p,5\n3,v,q,1\n",
        {"user": 1, "item": 2, "rating": 3},
    ),
    "unknown names above distinct users": (
        ff.read_ratings,
        "reviewer_id,wine,points\n1,32,86\n2,7,90\n3,32,88\n4,9,91\n",
        {"item": "wine", "rating": "points"},
    ),
    "unknown names above numbers on one scale": (
        ff.read_ratings,
        "taster,wine,points\nAnn,3,4\nBo,1,5\nCy,2,2\n",
        {"user": "taster", "item": "wine", "rating": "points"},
    ),
    "few full columns of ratings": (ff.read_ratings, "user,p,q\nu,4,3\nv,3,4\n", {"layout": "wide"}),
    "grid of three columns": (ff.read_ratings, "5,3,4\n4,2,5\n5,1,3\n", {"layout": "wide"}),
    "grid of four columns": (ff.read_ratings, "5,3,4,1\n4,2,5,3\n", {"layout": "wide"}),
    "grid whose first row ascends": (
        ff.read_ratings,
        "Ann,2,4\nBo,1,\nCy,4,3\n",
        {"layout": "wide", "header": False},
    ),
    "grid with empty cells as baskets": (ff.read_baskets, "5,,3,1\n4,2\n1,,2\n", {"layout": "table"}),
    "words that keep to their positions": (ff.read_baskets, "p,q\np,q\np,r\n", {"layout": "lines"}),
    "heading above quoted baskets": (
        ff.read_baskets,
        'Einkauf\n"p,q"\n"r,s"\n"t,p,u"\n',
        {"layout": "lines", "header": True},
    ),
    "heading above lines": (ff.read_baskets, "Products\np,q,r\nq\np,r\n", {"layout": "lines", "header": True}),
}


@pytest.mark.parametrize(("read", "content", "expected"), QUESTIONS.values(), ids=QUESTIONS)
def test_ambiguous_layout_has_the_right_suggestion(write_file, read, content, expected):
    with pytest.raises(ff.InputError) as raised:
        read(write_file(content))
    assert expected in raised.value.suggestions
