"""A whole basket in one cell: "tea, jam", or a list as Python, JSON, PostgreSQL or arules writes one."""

import re

_LIST_FORMS = (
    r"\[(.*)\]",
    r"\{(.*)\}",
    r"frozenset\(\{(.*)\}\)",
    r"(?:set|frozenset|c)?\((.*)\)",
    r"<\w+Array>\s\[(.*)\]\sLength: \d+, dtype: \w+",
)
_BRACKETED = re.compile("|".join(_LIST_FORMS), re.DOTALL)
_ITEM = re.compile(r"""\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,]+))""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_ESCAPED_LETTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def is_bracketed(text: str) -> bool:
    return _BRACKETED.fullmatch(text) is not None


def split_cells(texts: list[str], separator: str) -> list[list[str]]:
    """Return the items in each cell. With a comma as the separator, the cells may be lists in brackets."""
    if separator == "," and all(map(is_bracketed, texts)):
        return list(map(_parse_list, texts))
    return [text.split(None if separator == " " else separator) for text in texts]


def _parse_list(text: str) -> list[str]:
    content = "".join(_BRACKETED.findall(text)[0])
    if re.fullmatch(r"[\d\s]*", content):
        # NumPy writes no commas.
        return content.split()
    matches = _ITEM.findall(content)
    return [bare or _unescape(double_quoted or single_quoted) for double_quoted, single_quoted, bare in matches]


def _decode_escape(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return _ESCAPED_LETTERS.get(escape[2], escape[2])


def _unescape(text: str) -> str:
    # JSON writes an emoji as a surrogate pair.
    return _ESCAPE.sub(_decode_escape, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
