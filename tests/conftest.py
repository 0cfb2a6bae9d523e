import pytest

from tests.cases import DIVERGENCE_SPECS, div_of


@pytest.fixture(params=DIVERGENCE_SPECS)
def spec(request):
    return request.param


@pytest.fixture
def div(spec):
    return div_of(spec)
