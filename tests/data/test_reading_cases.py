"""Small files that are easily misread, through the readers and the command line."""

import bz2
import io
import lzma
import re
import shlex
import zipfile
from compression import zstd
from datetime import datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_output, run_cli
from tests.data.readers import CASES, READERS, list_contents
from tests.examples import list_basket_items

COMMANDS = {"baskets": "itemsets", "ratings": "recommend", "context": "lattice"}

# The reader, the options, the same as flags, and the result.
READINGS = {
    "value_table.csv": ("baskets", {"layout": "table"}, "--layout table", "Baskets: 5 with 8 items"),
    "value_words.csv": ("baskets", {"layout": "table"}, "--layout table", "Baskets: 4 with 6 items"),
    "club.csv": (
        "baskets",
        {"ignore_columns": ["Seq#", "Spent", "Months"]},
        "--ignore-columns Seq# --ignore-columns Spent --ignore-column Months",
        "Baskets: 4 with 3 items",
    ),
    "member_date.csv": (
        "baskets",
        {"basket": ["Member_number", "Date"]},
        "--basket Member_number --basket Date",
        "Baskets: 4 with 3 items",
    ),
    "line_total.tsv": ("baskets", {"total": "item_price"}, "--total item_price", "Baskets: 3 with 2 items, priced"),
    "sku_lines.csv": (
        "baskets",
        {"layout": "lines", "basket": False},
        "--layout lines --basket none",
        "Baskets: 3 with 5 items",
    ),
    "spmf_names.txt": ("baskets", {}, "", "Baskets: 3 with 3 items"),
    "spmf_time.txt": ("baskets", {}, "", "Baskets: 3 with 3 items, priced"),
    "nul.csv": ("baskets", {}, "", "Baskets: 2 with 2 items"),
    "transposed.csv": ("ratings", {"layout": "wide", "item": 0}, "--layout wide --item 0", "6 by 3 users of 3"),
    "reviews.jsonl": ("ratings", {}, "", "Ratings: 3 by 2 users of 2 items"),
    "atomic.inter": ("ratings", {}, "", "Ratings: 3 by 2 users of 2 items"),
    "compound_header.csv": ("ratings", {}, "", "Ratings: 3 by 2 users of 2 items"),
    "thumbs.csv": ("ratings", {}, "", "Ratings: 7 by 3 users of 3 items, from -1 to 1"),
    "minus_one.csv": ("ratings", {"missing": -1}, "--missing -1", "Ratings: 4 by 3 users of 3 items, from 7 to 10"),
    "ninety_nine.csv": (
        "ratings",
        {"layout": "wide", "header": False, "missing": 99, "ignore_columns": [0]},
        "--layout wide --no-header --missing 99 --ignore-columns 0",
        "Ratings: 10 by 4 users of 5 items, from -7.1 to 8.8",
    ),
    "context.cex": ("context", {}, "", "Context: 3 objects, 2 attributes, 3 crosses"),
    "pairs.csv": ("context", {}, "", "Context: 3 objects, 3 attributes, 5 crosses"),
    "repeat_row.csv": ("context", {}, "", "Context: 3 objects, 2 attributes, 2 crosses"),
}
AMBIGUOUS_FILES = [
    *("value_table.csv", "value_words.csv", "club.csv", "member_date.csv", "line_total.tsv", "minus_one.csv")
]
FOREIGN_FORMATS = {
    "spmf_seq.txt": "SPMF sequence",
    "context.slf": r"\.slf",
    "context.json": "JSON",
    "matrix.mtx": "MatrixMarket",
    "lfs_pointer.csv": "Git LFS",
}


def get_suggestions(read, source, **options):
    with pytest.raises(ff.InputError) as raised:
        read(source, **options)
    return raised.value.suggestions


@pytest.mark.parametrize("name", READINGS)
def test_file_is_read_with_its_options(name):
    kind, options, _, expected = READINGS[name]
    assert expected in repr(READERS[kind](CASES / name, **options))


@pytest.mark.parametrize("name", READINGS)
def test_file_is_read_on_the_command_line(name):
    kind, _, flags, expected = READINGS[name]
    assert expected in read_cli_output("inspect", CASES / name, "--kind", kind, *flags.split())


@pytest.mark.parametrize("name", READINGS)
def test_command_reports_the_schema_on_one_line(name):
    kind, _, flags, _ = READINGS[name]
    flags = flags.replace("--item ", "--item-column ")
    result = run_cli(COMMANDS[kind], CASES / name, *flags.split())
    assert result.exit_code == 0, result.stderr
    assert len(re.findall(rf"^Read .*{name} as .*layout", result.stderr, re.MULTILINE)) == 1


@pytest.mark.parametrize("name", READINGS)
def test_schema_options_give_the_same_result(name):
    kind, options, _, _ = READINGS[name]
    expected = READERS[kind](CASES / name, **options)
    schema = ff.infer_schema(CASES / name, kind, **options)
    assert schema == expected.schema
    assert list_contents(READERS[kind](CASES / name, **schema.options)) == list_contents(expected)


@pytest.mark.parametrize("name", AMBIGUOUS_FILES)
def test_one_suggestion_gives_the_right_result(name):
    kind, options, _, _ = READINGS[name]
    read = READERS[kind]
    results = [list_contents(read(CASES / name, **other)) for other in get_suggestions(read, CASES / name)]
    assert list_contents(read(CASES / name, **options)) in results


def list_ambiguous_readings():
    """Return each reader and file whose default reading raises a question."""
    readings = []
    for path in sorted(CASES.iterdir()):
        for kind, read in READERS.items():
            try:
                read(path)
            except ff.InputError as error:
                if error.suggestions:
                    readings.append((kind, path))
    return readings


def test_every_suggestion_reads_without_a_further_error():
    readings = list_ambiguous_readings()
    assert len(readings) > 20
    for kind, path in readings:
        for suggestion in get_suggestions(READERS[kind], path):
            assert READERS[kind](path, **suggestion).schema is not None


def test_every_suggested_flag_reads_on_the_command_line():
    for kind, path in list_ambiguous_readings():
        message = run_cli("inspect", path, "--kind", kind).stderr.splitlines()[-1]
        choices = message.rpartition(". Pass ")[2].split("; or ")
        for choice in choices:
            flags = re.split(r" (?:for|if|to) ", choice)[0]
            assert "Result: <" in read_cli_output("inspect", path, "--kind", kind, *shlex.split(flags))


def test_suggestion_answers_every_question_and_keeps_the_given_options(write_file):
    path = write_file("who,item,stars,date\nu,caf\u00e9,4,1/2/2024\nv,tea,2,3/2/2024\n".encode("cp1252"))
    options = {"duplicates": "mean", "encoding": "cp1252", "user": "who"}
    expected = [{**options, "dayfirst": True}, {**options, "dayfirst": False}]
    assert get_suggestions(ff.read_ratings, path, duplicates="mean") == expected


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize(("name", "format_name"), FOREIGN_FORMATS.items())
class TestForeignFormats:
    def test_reader_names_the_format(self, kind, name, format_name):
        with pytest.raises(ff.InputError, match=f"(is|an?) .*{format_name}"):
            READERS[kind](io.BytesIO((CASES / name).read_bytes()))

    def test_command_names_the_format(self, kind, name, format_name):
        message = read_cli_error(COMMANDS[kind], CASES / name)
        assert re.search(format_name, message.partition(name)[2])


def test_flags_without_a_header_never_give_the_items_0_and_1():
    path = CASES / "headerless_flags.csv"
    (suggestion,) = get_suggestions(ff.read_baskets, path)
    assert list_basket_items(ff.read_baskets(path, **suggestion))[0][-4:] == ["1=1", "2=0", "3=1", "4=4"]


def test_line_totals_give_unit_prices():
    assert ff.read_baskets(CASES / "line_total.tsv", total="item_price").utility == {"lime soda": 2, "wrap": 7}


def test_line_totals_beyond_the_sample_are_ambiguous(write_file):
    lines = "".join(f"{order},p,1,2\n" for order in range(300))
    path = write_file(f"order,item,quantity,price\n{lines}300,p,3,6\n")
    assert get_suggestions(ff.read_baskets, path) == [{"total": "price"}, {"price": "price"}]


def test_transposed_sheet_has_its_users_in_the_header():
    ratings = ff.read_ratings(CASES / "transposed.csv", layout="wide", item=0)
    assert ratings.frame["user"].unique().sort().to_list() == ["Ann", "Bo", "Cy"]


@pytest.mark.parametrize("options", [{}, {"layout": "wide", "scale": (1, 5)}], ids=["default", "explicit"])
def test_films_called_sex_and_average_are_kept(write_file, options):
    ratings = ff.read_ratings(write_file("user,Sex,Up,Average\nu,4,,2\nv,,5,3\nw,1,2,5\n"), **options)
    assert ratings.frame["item"].unique().sort().to_list() == ["Average", "Sex", "Up"]


SPMF_VARIANTS = {
    "many names": lambda text: "".join(f"@ITEM={item}=unused\n" for item in range(10, 3010)) + text,
    "comments": lambda text: "% one\n" + text.replace("2 3\n", "# two\n2 3\n", 1) + "% three\n",
}


@pytest.mark.parametrize("convert", SPMF_VARIANTS.values(), ids=SPMF_VARIANTS)
def test_spmf_names_are_labels(write_file, convert):
    baskets = ff.read_baskets(write_file(convert((CASES / "spmf_names.txt").read_text())))
    assert list_basket_items(baskets) == [[1, 2], [2, 3], [1, 2, 3]]
    assert baskets.labels == {1: "fig", 2: "oat", 3: "rye"}


def test_matrix_of_0_and_1_without_a_header_is_a_cross_table(write_file):
    context = ff.read_context(write_file("1,0,1\n0,1,1\n"))
    assert list_contents(context) == list_contents(ff.Context([[1, 0, 1], [0, 1, 1]]))


def test_repeated_object_is_numbered():
    assert ff.read_context(CASES / "repeat_row.csv").objects == ["newt", "vole", "newt (2)"]


def compress_as_zip(content):
    archive_bytes = io.BytesIO()
    with zipfile.ZipFile(archive_bytes, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ratings.csv", content)
    return archive_bytes.getvalue()


@pytest.mark.parametrize(
    "compress", [compress_as_zip, bz2.compress, lzma.compress, zstd.compress], ids=["zip", "bz2", "xz", "zstd"]
)
def test_compressed_file_is_read_as_the_plain_file(write_file, compress):
    plain_path = CASES / "thumbs.csv"
    path = write_file(compress(plain_path.read_bytes()))
    assert list_contents(ff.read_ratings(path)) == list_contents(ff.read_ratings(plain_path))
    assert read_cli_output("recommend", path) == read_cli_output("recommend", plain_path)


def test_very_long_cell_is_read(write_file):
    path = write_file(f"order,item,remark\n1,p,{'word ' * 30_000}\n1,q,\n")
    assert list_basket_items(ff.read_baskets(path)) == [["p", "q"]]


def test_typed_header_gives_the_times():
    assert ff.read_ratings(CASES / "atomic.inter").frame["timestamp"][0] == 1_400_000_000


@pytest.mark.parametrize("name", ["order_date", "event_time", "watched_at", "InvoiceDate", "updatedAt"])
def test_column_named_as_a_time_is_used(write_file, name):
    ratings = ff.read_ratings(write_file(f"user,item,rating,{name}\nu,p,4,1970-01-02\n"))
    assert ratings.frame["timestamp"].to_list() == [86400]


def test_duration_is_not_a_time(write_file):
    assert "timestamp" not in ff.read_ratings(write_file("user,item,rating,watch_time\nu,p,4,95\n")).frame


def test_only_datetime_column_of_a_frame_is_used():
    frame = pl.DataFrame({"user": [1], "item": [2], "rating": [3], "seen": [datetime(1970, 1, 2)]})
    assert ff.Ratings(frame).frame["timestamp"].to_list() == [86400]


def test_online_retail_as_ratings_has_times(data_directory):
    assert "timestamp" in ff.read_ratings(data_directory / "baskets/online_retail.csv.gz", rating=False).frame


def make_ratings(placeholder, fraction):
    generator = np.random.default_rng(0)
    values = np.where(generator.random(2000) < fraction, placeholder, generator.integers(1, 11, 2000))
    return pl.DataFrame({"user": np.arange(2000) // 20, "item": np.arange(2000) % 20, "rating": values})


@pytest.mark.parametrize(("placeholder", "fraction"), [(-1, 0.2), (0, 0.75), (99, 0.3)], ids=["-1", "0", "99"])
def test_common_placeholder_among_ratings_is_ambiguous(write_file, placeholder, fraction):
    path = write_file(make_ratings(placeholder, fraction).write_csv())
    scale = min(placeholder, 1), max(placeholder, 10)
    assert get_suggestions(ff.read_ratings, path) == [{"missing": placeholder}, {"scale": scale}]
    assert re.search(f"--missing {placeholder} .*--scale {scale[0]} {scale[1]}", read_cli_error("recommend", path))


def test_rare_zero_is_a_rating():
    assert len(ff.Ratings(make_ratings(0, 0.03))) == 2000


@pytest.mark.parametrize("line_count", [2, 3, 4, 11, 12, 500])
@pytest.mark.parametrize("template", ["{0},{1}\n", "{0},{1},4\n"], ids=["pairs", "ratings"])
def test_lines_of_numbers_are_ambiguous_at_every_length(write_file, template, line_count):
    path = write_file("".join(template.format(5 + line // 2, 10 + line % 3) for line in range(line_count)))
    layouts = [suggestion["layout"] for suggestion in get_suggestions(ff.read_baskets, path)]
    assert layouts == ["long", "table", "lines"]


def test_unused_decimal256_column_of_a_parquet_file_is_ignored(tmp_path):
    columns = {"user": [1], "item": [2], "rating": [3], "cost": pa.array([Decimal(1)], pa.decimal256(50, 2))}
    pa.parquet.write_table(pa.table(columns), tmp_path / "input.parquet")
    assert ff.read_ratings(tmp_path / "input.parquet").frame.rows() == [(1, 2, 3)]
