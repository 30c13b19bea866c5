"""What every test shares."""

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="session")
def one_thread_for_linear_algebra():
    """Each core has a test process already, and idle BLAS threads would spin on the other's."""
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own)

    with threadpool_limits(1):
        yield
