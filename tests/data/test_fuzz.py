"""Any file content gives a result or a `FastFCAError`.

For a long run: FUZZ_EXAMPLES=20000 pytest tests/data/test_fuzz*.py --hypothesis-profile fuzz
"""

import io
from contextlib import suppress

import pytest
from hypothesis import example, given

import fastfca as ff
from tests.data.file_variants import encode_csv, encode_gzip, encode_parquet, encode_xlsx
from tests.data.fuzz_strategies import small_tables, token_sequences, with_corrupted_bytes, with_replaced_cells
from tests.data.readers import READERS, list_contents
from tests.data.sample_tables import INVOICE_ROWS, ONE_HOT_ROWS, RAGGED_ROWS, RATING_ROWS, WIDE_RATING_ROWS

TABLES = [RATING_ROWS, WIDE_RATING_ROWS, INVOICE_ROWS, RAGGED_ROWS, ONE_HOT_ROWS]
CORPUS = [
    *map(encode_csv, TABLES),
    *map(encode_gzip, TABLES),
    b"B\n\n2\n2\n\na\nb\np\nq\nX.\nXX\n",
    b"1 2:3:1 2\n2:4:4\n",
    b"u,p,1,2024-02-01 10:00\nv,p,2,1 Feb 2024\n",
    b"order,item\n1,\"['p', 'q']\"\n2,['p']\n",
    b"{p,q}\n{p}\n",
    b",qty,qty\nitem,p,All\norder,,\n1,1,1\nAll,1,1\n",
    b"order,item,rating\n1,p,1\n,q,2\n,r,3\n2,p,4\n",
    b'"","V1","V2"\n"1","p","q"\n"2","p",NA\n"3",NA,NA\n',
    b"'a p',q,r\nt,?,t\n?,t,t\n",
    "user,item,rating\nu,p,4 stars\nu,q,★★½\nv,p,3\n".encode(),
    b"order,items\n1,p q\n2,q\n3,3 4\n",
    b"user,s,p,q,r\nu,34,5,,1\nv,51,0,4,2\nw,19,1,3,\n",
    encode_xlsx(INVOICE_ROWS),
    encode_parquet(INVOICE_ROWS),
]


def read_and_recommend(stream):
    ratings = ff.read_ratings(stream)
    ff.WeightedRAPS().fit(ratings).recommend()
    ff.SlopeOne().fit(ratings).recommend()


PIPELINES = {
    "recommendations": read_and_recommend,
    "baskets with options": lambda stream: ff.read_baskets(stream, merged=True, joined=" "),
    "wide ratings": lambda stream: ff.read_ratings(stream, scale=(1, 5), layout="wide"),
    "table": lambda stream: ff.read_baskets(stream, layout="table", bins=2, missing="x"),
    "key of two columns": lambda stream: ff.read_baskets(stream, basket=[0, 1], skip_footer=1),
    "schema": lambda stream: str(ff.infer_schema(stream, kind="context")),
    "rules": lambda stream: ff.association_rules(ff.read_baskets(stream), max_itemsets=50).frame,
    "concepts": lambda stream: ff.read_context(stream).lattice().concepts,
    "scaled implications": lambda stream: ff.read_context(stream, scale="nominal").implications(),
}


@pytest.mark.parametrize("pipeline", PIPELINES)
@given(content=token_sequences | small_tables | with_corrupted_bytes(CORPUS) | with_replaced_cells(CORPUS))
@example(content=b"All\n\nAll")
def test_any_file_raises_no_exception_other_than_fastfca_error(pipeline, content):
    with suppress(ff.FastFCAError):
        PIPELINES[pipeline](io.BytesIO(content))


@pytest.mark.parametrize("kind", READERS)
@given(content=token_sequences | small_tables | with_replaced_cells(CORPUS))
@example(content=b"|B\n,,;")
@example(content=b"#B\n#,#;")
def test_suggestions_read_and_schema_options_give_the_same_result(kind, content):
    read = READERS[kind]
    try:
        result = read(io.BytesIO(content))
    except ff.FastFCAError as error:
        for suggestion in getattr(error, "suggestions", []):
            read(io.BytesIO(content), **suggestion)
    else:
        assert list_contents(read(io.BytesIO(content), **result.schema.options)) == list_contents(result)


def test_corrupted_parquet_byte_does_not_abort_the_process():
    """A corrupted length field can request an allocation of terabytes."""
    content = encode_parquet(INVOICE_ROWS)
    rejected_count = 0
    for index in range(len(b"PAR1"), len(content) // 3):
        corrupted = content[:index] + b"\x7f" + content[index + 1 :]
        try:
            ff.read_baskets(io.BytesIO(corrupted))
        except ff.InputError:
            rejected_count += 1
    assert rejected_count > 100


@given(content=token_sequences | with_corrupted_bytes([encode_csv(RATING_ROWS)]))
def test_any_utility_file_is_read_or_raises_input_error(write_file, content):
    with suppress(ff.InputError):
        assert len(ff.association_rules([[7, 8]] * 2, utility=write_file(content))) == 2
