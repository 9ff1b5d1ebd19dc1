import json
import os
import subprocess
import sys

import pytest

from pi_agent.core.tool import ToolContext
from pi_agent.resources.settings import DEFAULT_TOOLS
from pi_ai import jsonio
from tests.conftest import SHARED, needs_shared


def without_descriptions(value):
    if not isinstance(value, dict):
        return value
    return {key: without_descriptions(each) for key, each in value.items() if key != "description"}


@needs_shared
@pytest.mark.parametrize("name", ["read", "bash", "edit", "write", "grep", "find", "ls"])
def test_parameters_are_those_of_pi(bench, name):
    original = json.loads((SHARED / "pi-formats/tool-schemas.json").read_text())
    assert without_descriptions(bench.tools[name].parameters) == original[name]


def test_the_default_tools_cost_few_bytes(bench):
    tools = [bench.tools[name] for name in DEFAULT_TOOLS]
    assert len(jsonio.dumps([[tool.declaration, tool.snippet, tool.guidelines] for tool in tools])) < 2700


def test_making_the_tools_loads_nothing_heavy():
    code = "import sys, pi_agent.tools as t; t.builtin_tools(t.ToolConfig()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"PIL", "psutil", "difflib"} & set(loaded)


def test_every_name_of_a_file_makes_the_same_claim(bench):
    file = bench.put("sub/a b.txt", "x")
    (bench.cwd / "soft").symlink_to(file)
    os.link(file, bench.cwd / "hard")
    (bench.cwd / "dangling").symlink_to("new.txt")

    def claim(tool, path):
        return bench.tools[tool].claim({"path": path}, ToolContext(bench.cwd))

    names = ["sub/a b.txt", "sub/../soft", "hard", str(file), "sub/a\u00a0b.txt"]
    assert len({claim(tool, name).key for name in names for tool in ("read", "edit", "write")}) == 1
    assert claim("write", "dangling").key == claim("read", "./new.txt").key != claim("read", "hard").key
    assert [claim(tool, "hard").writes for tool in ("read", "edit", "write")] == [False, True, True]
    assert claim("read", "a\0b") is None
    before = claim("write", "new.txt")
    bench.put("new.txt", "")
    assert claim("write", "new.txt") == before


ONE = {"oldText": "a", "newText": ""}


@pytest.mark.parametrize(
    "sent", [ONE, {"edits": json.dumps([ONE])}, {"edits": ONE}, {"edits": [ONE], **ONE}, {"edits": None, **ONE}]
)
def test_edit_takes_the_forms_that_models_send(bench, sent):
    assert bench.tools["edit"].prepare_arguments({"path": "p", **sent}) == {"path": "p", "edits": [ONE]}


class Elsewhere:
    def __init__(self):
        self.content, self.commands = {}, []

    async def kind(self, path):
        return "file" if path.name in self.content else "missing"

    async def read(self, path):
        for byte in self.content[path.name]:
            yield bytes([byte])

    async def write(self, path, data):
        self.content[path.name] = data

    async def names(self, path):
        return list(self.content)

    async def run(self, argv, cwd, env, on_output):
        self.commands.append(argv)
        on_output(b"far away")
        return 0


async def test_replaced_operations_keep_the_tools_off_this_machine(bench):
    remote = Elsewhere()
    bench.configure(files=remote, processes=remote)
    await bench.write(path="a.txt", content="é one\r\n" * 2000 + "two\r\n")
    await bench.change("a.txt", ("two", "2 ✓"))
    assert (await bench.read(path="a.txt", offset=2000)).text == "é one\n2 ✓\n"
    assert (await bench.ls()).text == "a.txt"
    assert (await bench.bash(command="touch x")).text == "far away"
    await bench.powershell(command="Get-Date")
    assert remote.commands[0] == ["bash", "-c", "touch x"]
    assert remote.commands[1][0] == "pwsh" and remote.commands[1][-1].endswith("\nGet-Date")
    assert list(bench.cwd.iterdir()) == []
