"""The manual and the docstrings: their examples run, their links resolve, and they cover the public interface."""

import doctest
import inspect
import re

import pytest

import fastfca as ff
from fastfca.cli import main
from scripts.make_api_reference import PAGE_PATH, build_page
from tests.manual import PAGES, run_examples

LOCAL_PAGES = [page for page in PAGES if page.stem not in ("spark", "api")]
# The generated reference mentions every name anyway.
MANUAL_TEXT = "".join(page.read_text() for page in PAGES if page.stem != "api")


def iter_public_objects():
    """Yield the qualified name and the object of each public function, class, method and property."""
    for name in ff.__all__:
        public_object = getattr(ff, name)
        yield name, public_object
        if not inspect.isclass(public_object) or issubclass(public_object, BaseException):
            continue
        for member_name, member in inspect.getmembers(public_object):
            is_callable_or_property = inspect.isfunction(member) or hasattr(member, "__get__")
            if is_callable_or_property and not member_name.startswith("_"):
                yield f"{name}.{member_name}", member


PUBLIC_OBJECTS = dict(iter_public_objects())
NAMES_WITH_EXAMPLES = [name for name, member in PUBLIC_OBJECTS.items() if ">>>" in (member.__doc__ or "")]


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", LOCAL_PAGES, ids=lambda page: page.name)
def test_manual_examples_run(page, tmp_path, monkeypatch):
    run_examples(page, tmp_path, monkeypatch)


@pytest.mark.parametrize("name", NAMES_WITH_EXAMPLES)
def test_docstring_examples_print_their_stated_output(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(PUBLIC_OBJECTS[name].__doc__, {}, name, None, None)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target_path = page.parent / target if target else page
        assert target_path.exists(), target
        if anchor:
            assert anchor in list_anchors(target_path)


def test_api_reference_is_current():
    pytest.importorskip("pyspark")
    assert PAGE_PATH.read_text() == build_page(), "run python scripts/make_api_reference.py"


def test_manual_mentions_every_public_name():
    assert [name for name in ff.__all__ if f"ff.{name}" not in MANUAL_TEXT] == []


def test_manual_mentions_every_command():
    assert [name for name in main.commands if f"fastfca {name}" not in MANUAL_TEXT] == []


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_public_object_has_a_docstring(name):
    assert PUBLIC_OBJECTS[name].__doc__
