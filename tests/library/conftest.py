import pytest

from pi_ai.testing import ScriptedProvider


@pytest.fixture
def provider():
    with ScriptedProvider() as provider:
        yield provider
