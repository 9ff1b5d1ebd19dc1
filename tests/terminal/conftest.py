import json

import pytest

from tests.command import PI
from tests.terminal.window import Window


@pytest.fixture(scope="session")
def bytecode(tmp_path_factory):
    """Compiling everything at each start would take most of these tests' time."""
    return {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path_factory.mktemp("bytecode"))}


@pytest.fixture
def window(project, bytecode):
    """Opens any command in a window."""
    opened = []

    def start(*command, env=None, **size):
        opened.append(Window(command, project, env=bytecode | (env or {}), **size))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def pi(window, provider, agent_dir):
    """Starts `pi` on the scripted provider, and waits for its footer."""
    provider.write_models_json(agent_dir)

    def start(*arguments, api="openai-completions", ready="% of ", **options):
        return window(*PI, "--model", provider.model(api).ref, *arguments, **options).shows(ready)

    return start


@pytest.fixture
def settings(agent_dir):
    """Adds to the user's settings, and gives them as they are on disk."""

    def update(**values):
        path = agent_dir / "settings.json"
        stored = (json.loads(path.read_text()) if path.exists() else {}) | values
        if values:
            path.write_text(json.dumps(stored))
        return stored

    return update
