import json
from pathlib import Path

import pytest

from pi_agent.resources import ResourceFlags, load_resources


class Place:
    """A user's agent directory and a project, with shorthand for filling and loading them."""

    def __init__(self, agent_dir, project):
        self.home = Path.home()
        self.user = agent_dir
        self.project = project

    def write(self, path, content=""):
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def skill(self, folder, name, extra=""):
        text = f"---\nname: {name}\ndescription: About {name}\n{extra}---\nBody of {name}\n"
        return self.write(Path(folder) / name / "SKILL.md", text)

    def settings(self, **values):
        return self.write(self.user / "settings.json", values)

    def saved(self):
        return json.loads((self.user / "settings.json").read_bytes())

    def load(self, trusted=False, **flags):
        return load_resources(self.user, self.project, trusted, ResourceFlags(**flags))

    def commands(self, trusted=False, **flags):
        return sorted(command["name"] for command in self.load(trusted, **flags).commands())


@pytest.fixture
def place(agent_dir, tmp_path, monkeypatch):
    project = tmp_path / "prøject [1]"
    project.mkdir()
    monkeypatch.chdir(project)
    return Place(agent_dir, project)
