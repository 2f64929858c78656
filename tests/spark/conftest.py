import os

import pytest

from tests.spark.cluster import build_connect_settings, connect_to, start_session


@pytest.fixture(scope="package")
def classic_session(tmp_path_factory):
    pytest.importorskip("pyspark")
    with start_session(tmp_path_factory.mktemp("spark"), extra_settings=build_connect_settings()) as session:
        yield session


def pytest_generate_tests(metafunc):
    """Running every test in both kinds of session takes twice as long, so by default they share the tests."""
    if "spark" not in metafunc.fixturenames:
        return
    if os.environ.get("FASTFCA_ALL_SPARK_SESSIONS") or metafunc.definition.get_closest_marker("both_sessions"):
        session_kinds = ["classic", "connect"]
    elif "data_directory" in metafunc.fixturenames:
        session_kinds = ["classic"]
    else:
        session_kinds = ["connect"]
    metafunc.parametrize("spark", session_kinds, indirect=True)


@pytest.fixture
def spark(request, classic_session):
    """A session of either kind, on one cluster."""
    if request.param == "classic":
        yield classic_session
        return
    with connect_to(classic_session) as client:
        yield client


@pytest.fixture
def ff_spark(spark):
    """The module `fastfca.spark`, imported only if pyspark is installed."""
    import fastfca.spark

    return fastfca.spark


@pytest.fixture
def inject_task_failure(tmp_path):
    """A function that makes the first attempt at a frame's first partition fail. Teardown checks that one did."""
    marker_path = str(tmp_path / "failed")

    def fail_first_attempt(batches):
        from pathlib import Path

        from pyspark import TaskContext

        task = TaskContext.get()
        for batch in batches:
            yield batch
            if task.partitionId() == 0 and task.attemptNumber() == 0:
                Path(marker_path).touch()
                raise RuntimeError("injected task failure")

    yield lambda frame: frame.mapInArrow(fail_first_attempt, frame.schema)
    assert (tmp_path / "failed").exists()


# It must run before pytest-xdist reads the groups.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "tests/spark" in item.nodeid:
            # pyspark leaves sockets to the garbage collector, and warns about the versions of its dependencies.
            item.add_marker(pytest.mark.filterwarnings("ignore"))
            # On one worker, the tests share one JVM.
            item.add_marker(pytest.mark.xdist_group("spark"))
