import pytest

from pi_agent.sdk import Config, Runtime

PRICE = {"input": 1000, "output": 0, "cacheRead": 0, "cacheWrite": 0}
"""A tenth of a cent for each token of input."""


@pytest.fixture
def events():
    return []


@pytest.fixture
def runtime_for(provider, project, agent_dir, events):
    """Makes runtimes on the scripted provider, whose events are collected in `events`."""
    provider.write_models_json(agent_dir)

    def make(**fields):
        settings = {"retry": {"baseDelayMs": 1}} | fields.pop("settings", {})
        fields = {"cwd": project, "model": provider.model().ref, "settings": settings} | fields
        return Runtime(Config(**fields), listener=events.append)

    return make


def of_type(events, kind):
    return [event for event in events if event.type == kind]
