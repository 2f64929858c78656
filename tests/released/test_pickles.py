"""Pickles of version 0.1.0 migrate, and new pickles carry the versioned archive."""

import io
import pickle
import sys

import pytest

import fastfca as ff
from tests.cli.runner import run_cli
from tests.examples import RAPS_EXAMPLE
from tests.released.expectations import EXPECTED_CONTENTS, FIXTURE_DIRECTORY, assert_expected_contents

PICKLED_NAMES = ["drinks.lattice", "priced.rules", "slope-one.model", "weighted-raps.model"]
# Each bundle is an OrderedDict of a date, an unfitted model and the objects of these files.
BUNDLED_NAMES = ["slope-one-text.model", "spark-raps.model", "adaptive.rules", "drinks.lattice"]


def run_migrate(source, target):
    return run_cli("migrate", source, "-o", target)


class GlobalRecorder(pickle.Unpickler):
    """An unpickler that records the module of each global that the pickle names."""

    def __init__(self, content):
        super().__init__(io.BytesIO(content))
        self.module_names = set()

    def find_class(self, module_name, name):
        self.module_names.add(module_name)
        return super().find_class(module_name, name)


class TunedRAPS(ff.RAPS):
    def __init__(self, like=None, label="none"):
        self.label = label
        super().__init__(like)


@pytest.mark.parametrize("name", PICKLED_NAMES)
def test_released_pickle_migrates_to_the_expected_contents(name, tmp_path):
    assert run_migrate(FIXTURE_DIRECTORY / f"{name}.pickle", tmp_path / name).exit_code == 0
    assert_expected_contents(ff.load(tmp_path / name), name)


def test_migrated_lattice_keeps_the_order_of_its_context(tmp_path):
    run_migrate(FIXTURE_DIRECTORY / "drinks.lattice.pickle", tmp_path / "lattice")
    ff.load(tmp_path / "lattice").context.to_cxt(tmp_path / "migrated.cxt")
    ff.load(FIXTURE_DIRECTORY / "drinks.lattice").context.to_cxt(tmp_path / "saved.cxt")
    assert (tmp_path / "migrated.cxt").read_text() == (tmp_path / "saved.cxt").read_text()


@pytest.fixture(scope="module", params=["protocol-0", "protocol-2", "protocol-4", "joblib", "joblib-compressed"])
def migrated_bundle(request, tmp_path_factory):
    """The output directory and the standard error of migrating a bundle to the path `new`."""
    output_directory = tmp_path_factory.mktemp("bundle")
    result = run_migrate(FIXTURE_DIRECTORY.parent / f"pickles/bundle-{request.param}.pickle", output_directory / "new")
    return output_directory, result.stderr


def test_every_object_of_a_nested_pickle_migrates(migrated_bundle):
    output_directory, _ = migrated_bundle
    for number, name in enumerate(BUNDLED_NAMES, 1):
        assert_expected_contents(ff.load(output_directory / f"new.{number}"), name)


def test_unfitted_model_in_a_nested_pickle_is_reported_with_its_parameters(migrated_bundle):
    _, stderr = migrated_bundle
    assert "unfitted RAPS, which has only its parameters: {'like': [4.0, 5]}" in stderr


def test_migrate_imports_and_calls_nothing_that_a_pickle_names(tmp_path, monkeypatch):
    (tmp_path / "named_module.py").write_text("def run(): pass")
    monkeypatch.syspath_prepend(tmp_path)
    content = f"cnamed_module\nrun\n)Rcos\nmkdir\n(V{tmp_path}/created\ntR."
    (tmp_path / "foreign.pickle").write_text(content)
    result = run_migrate(tmp_path / "foreign.pickle", tmp_path / "new")
    assert "holds no fitted model, rules or lattice" in result.stderr
    assert "named_module" not in sys.modules
    assert not (tmp_path / "created").exists()


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda content: content[:-99], "not a complete pickle"),
        (lambda content: content.replace(b"itemsets", b"itemsetz"), "damaged"),
    ],
    ids=["truncated", "renamed field"],
)
def test_migrate_rejects_a_damaged_pickle(corrupt, message, tmp_path):
    content = (FIXTURE_DIRECTORY / "priced.rules.pickle").read_bytes()
    (tmp_path / "old").write_bytes(corrupt(content))
    result = run_migrate(tmp_path / "old", tmp_path / "new")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", PICKLED_NAMES)
def test_loading_a_released_pickle_names_the_upgrade_step(name):
    with pytest.raises(ff.InputError, match="fastfca migrate"):
        ff.load(FIXTURE_DIRECTORY / f"{name}.pickle")


@pytest.fixture(scope="module")
def new_pickles():
    """A pickle of the object in each released file, by file name."""
    return {name: pickle.dumps(ff.load(FIXTURE_DIRECTORY / name)) for name in EXPECTED_CONTENTS}


@pytest.mark.parametrize("name", EXPECTED_CONTENTS)
def test_new_pickle_restores_the_contents_from_an_archive(new_pickles, name):
    assert b"fastfca sha256 " in new_pickles[name]
    assert_expected_contents(pickle.loads(new_pickles[name]), name)


@pytest.mark.parametrize("name", EXPECTED_CONTENTS)
def test_new_pickle_names_only_the_public_module(new_pickles, name):
    unpickler = GlobalRecorder(new_pickles[name])
    unpickler.load()
    assert unpickler.module_names == {"fastfca"}


@pytest.mark.parametrize("name", PICKLED_NAMES)
def test_new_pickle_migrates_to_the_expected_contents(new_pickles, name, tmp_path):
    (tmp_path / "old").write_bytes(new_pickles[name])
    run_migrate(tmp_path / "old", tmp_path / "new")
    assert_expected_contents(ff.load(tmp_path / "new"), name)


def test_pickle_keeps_an_unfitted_model():
    assert pickle.loads(pickle.dumps(ff.SlopeOne("bipolar"))).get_params() == {"scheme": "bipolar", "like": None}


def test_pickle_keeps_the_subclass_and_parameters_set_after_fitting():
    model = TunedRAPS((4, 5), "shop").fit(RAPS_EXAMPLE).set_params(like=(1, 5))
    restored = pickle.loads(pickle.dumps(model))
    assert type(restored) is TunedRAPS
    assert restored.get_params() == {"like": (1, 5), "label": "shop"}
    assert restored.recommend().equals(model.recommend())


def test_pickle_accepts_any_iterable_as_the_liked_interval():
    model = ff.RAPS(range(4, 6)).fit(RAPS_EXAMPLE)
    assert pickle.loads(pickle.dumps(model)).recommend().equals(model.recommend())
