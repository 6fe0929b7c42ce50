import gc

import pytest


@pytest.fixture(autouse=True, scope="module")
def rare_collections():
    """Checking makes many small trees, and each full collection walks all that the test run has loaded."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    yield
    gc.set_threshold(*thresholds)
