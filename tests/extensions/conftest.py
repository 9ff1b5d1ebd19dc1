import os
import textwrap
from pathlib import Path

import pytest

from pi_agent.extensions import UI
from pi_agent.resources import ResourceFlags
from pi_agent.sdk import Config, Runtime

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples/extensions"
SHORT_MEMORY = {"compaction": {"keepRecentTokens": 1}}


class User(UI):
    """Gives the same answer to every confirmation, and keeps what it was shown."""

    interactive = True

    def __init__(self, agrees=True):
        self.agrees, self.asked, self.told, self.shown = agrees, [], [], {}

    async def confirm(self, title, message="", *, default=False):
        self.asked.append(f"{title} {message}")
        return self.agrees

    def notify(self, message, level="info"):
        self.told.append(message)

    def set_status(self, key, text):
        self.shown[key] = text

    def set_widget(self, key, lines, placement="aboveEditor"):
        self.shown[key] = lines

    def clear(self):
        self.shown.clear()


@pytest.fixture
def errors():
    """What was reported of extensions. A test that expects some takes them out."""
    reported = []
    yield reported
    assert reported == []


@pytest.fixture
def agent(provider, project, agent_dir, errors):
    """Makes a runtime on the scripted provider. An extension is a `setup` function or a path, as for `-e`."""
    provider.write_models_json(agent_dir, [provider.model(), provider.model("anthropic-messages")])

    def make(*extensions, ui=None, settings=None, **fields):
        usual = {
            "cwd": project,
            "model": provider.model().ref,
            "settings": {"retry": {"baseDelayMs": 1}} | (settings or {}),
            "extensions": [each for each in extensions if callable(each)],
            "resources": ResourceFlags(extensions=tuple(str(each) for each in extensions if not callable(each))),
        }

        def collect(event):
            if event.type == "extension_error":
                errors.append(event.error)

        return Runtime(Config(**usual | fields), ui=ui, listener=collect)

    return make


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a shell script on PATH in place of a program."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda name, script: write(tmp_path / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)


def on(event, handler):
    """An extension with one handler."""
    return lambda pi: pi.on(event)(handler)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def first_prompt_id(runtime):
    return next(entry.id for entry in runtime.session.branch() if entry.role == "user")
