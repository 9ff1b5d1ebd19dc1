import pytest

from pi_ai.testing import ScriptedProvider


@pytest.fixture
def provider():
    with ScriptedProvider() as provider:
        yield provider


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "tape.yaml"
