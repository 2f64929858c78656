"""Hypothesis strategies for random and corrupted file contents."""

import re

from hypothesis import strategies as st

#: Strings that have a meaning for some parser.
TOKENS = [
    *',;|\t \n\n\r"#:.-xX01279',
    *("::", "\r\n", "user", "item", "rating", "invoice", "price", "date", "qty", "Total", "B\n", "sep=;\n"),
    *("1e999", "01/02/2024", "12:30", "€", "\u00b2", "\u0663", "\ufeff", "9" * 20, "nan", "()"),
    *"[]{}'\\",
    *("NA", ".0", "All", "V1", "Sum of ", "----", "(blank)", "age", "1e+05", "5.1E+12", "$-", "\\ud83c"),
    *("★", "½", " stars", "/5", "%"),
]
#: Each of these makes a reader drop a row or a column of some table, which can leave a small table empty.
SPECIAL_CELLS = [
    *("All", "Total", "(blank)", "", "age", "timestamp", "user", "item", "order"),
    *("x", "p", "0", "1", "NA", "4/5"),
]
# Longer than any sample, so that deleting this many bytes truncates it.
_TRUNCATING_LENGTH = 10**6

token_sequences = st.lists(st.sampled_from(TOKENS), max_size=30).map("".join).map(str.encode)

_small_rows = st.lists(st.sampled_from(SPECIAL_CELLS), max_size=3).map(",".join)
small_tables = st.lists(_small_rows, max_size=4).map("\n".join).map(str.encode)

_patches = st.sampled_from([token.encode() for token in TOKENS]) | st.binary(max_size=2)


@st.composite
def with_corrupted_bytes(draw, samples):
    """Draw one of `samples`, with up to three byte ranges replaced."""
    content = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        patch = draw(_patches)
        deleted_length = draw(st.sampled_from([0, 1, len(patch), 5, _TRUNCATING_LENGTH]))
        content = content[:start] + patch + content[start + deleted_length :]
    return content


@st.composite
def with_replaced_cells(draw, samples):
    """Draw one of `samples`, with up to three entire cells replaced, which random byte ranges seldom achieve."""
    # Cells are at the even indices and delimiters at the odd ones.
    parts = re.split(rb"([,:\s])", draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(1, 3))):
        replacement = draw(st.sampled_from(SPECIAL_CELLS + TOKENS))
        cell_index = draw(st.integers(0, len(parts) // 2))
        parts[2 * cell_index] = replacement.encode()
    return b"".join(parts)
