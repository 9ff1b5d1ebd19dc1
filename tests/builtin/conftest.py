import asyncio
import json
import sys
from pathlib import Path

import psutil
import pytest

from pi_agent.extensions import UI
from pi_agent.sdk import Config, Runtime
from pi_ai.testing.scripted import call


class Notes(UI):
    def __init__(self):
        self.said = []

    def notify(self, message, level="info"):
        self.said.append(message)


class Agent(Runtime):
    """A runtime on the scripted provider, which remembers its events and what it told the user."""

    def __init__(self, provider, ui=None, **fields):
        self.provider, self.events = provider, []
        super().__init__(Config(model=provider.model().ref, **fields), ui=ui or Notes(), listener=self.events.append)

    @property
    def told(self):
        return "\n".join(self.ui.said)

    async def use(self, name, arguments=None):
        """The result of one call by the model."""
        self.provider.will(call(name, arguments or {})).will("done")
        await self.prompt("go")
        return next(e.result for e in reversed(self.events) if e.type == "tool_execution_end" and e.tool_name == name)

    async def script(self, code):
        return await self.use("codemode", {"code": code})

    async def value(self, code):
        """What a script that must succeed prints."""
        result = await self.script(code)
        assert not result.is_error, result.text
        return result.text.partition("\n")[2]

    async def declared(self):
        self.provider.will("done")
        await self.prompt("hi")
        return list(self.provider.requests[-1].tools)

    async def close(self):
        await super().close()
        assert [event for event in self.events if event.type == "extension_error"] == []


@pytest.fixture
def agent_for(provider, project, agent_dir, tmp_path, monkeypatch):
    provider.write_models_json(agent_dir)
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    return lambda **fields: Agent(provider, **{"cwd": project} | fields)


class Stubs:
    """Entries for `stub_server.py`, and what its processes have noted."""

    def __init__(self, folder, agent_dir):
        self.folder, self.file = folder, agent_dir / "mcp.json"

    def entry(self, name="stub", plan=None, **fields):
        (self.folder / f"{name}.json").write_text(json.dumps(plan or {}))
        program = [str(Path(__file__).with_name("stub_server.py")), str(self.folder / f"{name}.json")]
        return {"command": sys.executable, **fields, "args": [*program, *fields.get("args", ())]}

    def configure(self, plan=None, **fields):
        self.write(stub=self.entry(plan=plan, **fields))

    def write(self, **entries):
        self.file.write_text(json.dumps({"mcpServers": entries}))

    def received(self, method, name="stub"):
        log = self.folder / f"{name}.log"
        messages = map(json.loads, log.read_text().splitlines() if log.exists() else ())
        return [message for message in messages if message.get("method") == method]

    def pids(self, name="stub"):
        file = self.folder / f"{name}.pids"
        return json.loads(file.read_text() or "[]") if file.exists() else []


@pytest.fixture
def stubs(tmp_path, agent_dir):
    return Stubs(tmp_path, agent_dir)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def until(condition):
    """For what happens in another process, which has no event to wait on."""
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def saved_file(text):
    file = Path(text.rpartition(" is in ")[2].partition(" (")[0])
    assert file.stat().st_mode & 0o077 == 0
    return file
