import pytest

from tests.catalog.support import Checkout


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)
