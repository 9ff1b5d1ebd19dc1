import tempfile

import pytest

from pi_agent.core.tool import ToolContext, ToolError, ToolResult
from pi_agent.tools import ToolConfig, builtin_tools


class Bench:
    """The tools in an empty project. `await bench.read(path=...)` gives the result, or the error as one."""

    def __init__(self, cwd, temp):
        self.cwd, self.temp, self.updates, self.env = cwd, temp, [], {}
        self.configure()

    def configure(self, **settings):
        self.tools = {tool.name: tool for tool in builtin_tools(ToolConfig(**settings))}

    def put(self, name, content):
        path = self.cwd / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    async def change(self, path, *pairs):
        return await self.edit(path=path, edits=[{"oldText": old, "newText": new} for old, new in pairs])

    def __getattr__(self, name):
        if name not in self.tools:
            raise AttributeError(name)
        tool = self.tools[name]

        async def call(**arguments):
            try:
                return await tool.execute(arguments, ToolContext(self.cwd, env=self.env, update=self.updates.append))
            except ToolError as error:
                return ToolResult.of(str(error), is_error=True)

        return call


@pytest.fixture
def bench(tmp_path, monkeypatch):
    cwd, temp = tmp_path / "projet é", tmp_path / "temp"
    cwd.mkdir()
    temp.mkdir()
    monkeypatch.setenv("TMPDIR", str(temp))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return Bench(cwd, temp)
