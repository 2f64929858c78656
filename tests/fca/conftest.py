import pytest

import fastfca as ff
from tests.fca.helpers import generate_cross_table

#: (shape, density, min_count)
RANDOM_CONTEXTS = {
    "tall": ((400, 16), 0.35, 0),
    "wide": ((20, 70), 0.1, 0),
    "tall sparse iceberg": ((900, 140), 0.02, 3),
    "wide sparse iceberg": ((40, 300), 0.01, 1),
    "wide iceberg": ((30, 90), 0.15, 2),
}


@pytest.fixture(params=RANDOM_CONTEXTS)
def random_context_case(request):
    """A random context, and the `min_count` at which to compare the backends on it."""
    shape, density, min_count = RANDOM_CONTEXTS[request.param]
    return ff.Context(generate_cross_table(1, shape, density)), min_count
