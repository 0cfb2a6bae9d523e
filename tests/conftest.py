import gc

import pytest

from tests.cases import DIVERGENCE_SPECS, div_of


def pytest_collection_finish():
    gc.freeze()  # so that the collector does not walk every imported module again and again


@pytest.fixture(params=DIVERGENCE_SPECS)
def spec(request):
    return request.param


@pytest.fixture
def div(spec):
    return div_of(spec)
