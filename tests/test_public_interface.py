"""Properties of the whole interface, checked by introspection."""

import importlib
import inspect
import pkgutil
import re

import pytest

import fastfca as ff
from tests.examples import RAPS_EXAMPLE
from tests.manual import PAGES

MANUAL_PAGES = [page for page in PAGES if page.stem not in ("README", "api", "architecture")]
PUBLIC_OBJECT_FACTORIES = {
    "AocPoset": lambda: ff.AocPoset([[2, 3]]),
    "Baskets": lambda: ff.Baskets([[1, 2]]),
    "Context": lambda: ff.Context([[2, 3]]),
    "Exploration": lambda: ff.Exploration([[2, 3]]),
    "IntervalPatterns": lambda: ff.IntervalPatterns([[1.0]]),
    "Lattice": lambda: ff.Context([[2, 3]]).lattice(),
    "RAPS": lambda: ff.RAPS().fit(RAPS_EXAMPLE),
    "Ratings": lambda: ff.Ratings(RAPS_EXAMPLE),
    "Rules": lambda: ff.association_rules([[1, 2]] * 2),
    "SlopeOne": lambda: ff.SlopeOne().fit(RAPS_EXAMPLE),
    "Split": lambda: ff.split(RAPS_EXAMPLE),
    "WeightedRAPS": lambda: ff.WeightedRAPS().fit(RAPS_EXAMPLE),
}


def iter_functions(namespace):
    for member in vars(namespace).values():
        if not str(getattr(member, "__module__", None)).startswith("fastfca"):
            continue
        if inspect.isfunction(member):
            yield member
        elif inspect.isclass(member):
            yield from iter_functions(member)


def test_every_signature_can_be_inspected():
    names = [module.name for module in pkgutil.walk_packages(ff.__path__, "fastfca.", onerror=lambda name: None)]
    importable = [name for name in names if not name.startswith(("fastfca.__main__", "fastfca.spark"))]
    functions = [function for name in importable for function in iter_functions(importlib.import_module(name))]
    signatures = [inspect.signature(function) for function in functions]
    assert len(signatures) > 300


@pytest.mark.parametrize("class_name", PUBLIC_OBJECT_FACTORIES)
def test_every_member_without_an_underscore_is_documented(class_name):
    manual = "".join(page.read_text() for page in MANUAL_PAGES)
    documented_names = set(re.findall(r"[.`](\w+)", manual))
    members = {name for name in dir(PUBLIC_OBJECT_FACTORIES[class_name]()) if not name.startswith("_")}
    assert members - documented_names == set()


def test_rules_expose_no_member_in_internal_order():
    """Such a member would be misaligned with `frame`, so that a mask from `frame` would select the wrong rules."""
    rules = PUBLIC_OBJECT_FACTORIES["Rules"]()
    attributes = {"frame", "min_count", "paper_threshold", "ranked_by", "threshold"}
    methods = {"filter", "prune", "rank", "slice", "top", "with_item_values", "with_measures"}
    methods |= {"evaluate", "recommend", "save", "to_html", "to_pandas"}
    assert {name for name in dir(rules) if not name.startswith("_")} == attributes | methods


def test_reference_backend_implements_every_kernel():
    from fastfca import _core
    from fastfca.reference import kernels

    assert set(_core.__all__) - {"Model", "list_simd_levels"} == set(kernels.__all__)
