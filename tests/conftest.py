import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import fastfca as ff

_COMMON_SETTINGS = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", max_examples=60, derandomize=True, **_COMMON_SETTINGS)
settings.register_profile("fuzz", max_examples=int(os.environ.get("FUZZ_EXAMPLES", "20000")), **_COMMON_SETTINGS)
settings.load_profile("seeded")


@pytest.fixture(params=["rust", "python"])
def backend(request):
    """Run the test once on each backend."""
    with ff.config(backend=request.param):
        yield request.param


@pytest.fixture(scope="session")
def data_directory():
    """The directory of public data sets, which are not part of the project."""
    if not os.environ.get("FASTFCA_DATA"):
        pytest.skip("set FASTFCA_DATA to test on the public data sets")
    return Path(os.environ["FASTFCA_DATA"])


@pytest.fixture(scope="session")
def ml100k(data_directory):
    return ff.read_ratings(data_directory / "ratings/ml-100k/u.data")


@pytest.fixture(scope="session")
def online_retail(data_directory):
    return ff.read_baskets(data_directory / "baskets/online_retail.csv.gz")


@pytest.fixture(scope="session")
def groceries(data_directory):
    return ff.read_baskets(data_directory / "baskets/groceries.csv")


@pytest.fixture
def write_file(tmp_path):
    """A function that writes text or bytes to a temporary file and returns its path."""

    def write(content, name="input.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
