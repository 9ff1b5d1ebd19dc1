import pytest


@pytest.fixture
def model(provider, agent_dir):
    """The flags that choose the scripted provider."""
    provider.write_models_json(agent_dir)
    return ["--model", provider.model().ref]
