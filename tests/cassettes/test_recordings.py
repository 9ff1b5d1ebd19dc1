"""The project's own cassettes. If a request has changed on purpose, `uvx nox -s record` records them again."""

import os
import subprocess
import sys

import pytest

from pi_agent.cli import demo
from pi_ai.testing import APIS, use_cassette
from scripts import record_cassettes


@pytest.mark.parametrize("api", APIS)
async def test_every_protocol_has_a_labelled_cassette_that_replays(api):
    path = record_cassettes.FOLDER / f"{api}.yaml"
    with use_cassette(path, "none") as cassette:
        [model] = cassette.models
        greeting, calling, closing = await record_cassettes.conversation(model)
    assert (model.api, len(cassette.recorded_against), cassette.unused) == (api, 1, [])
    assert greeting.text
    assert [(call.name, call.arguments) for call in calling.tool_calls] == [("read_file", {"path": "notes.txt"})]
    assert closing.usage.output > 0


def test_the_demo_fixes_the_test_whatever_the_user_has_set_up(tmp_path, agent_dir):
    (agent_dir / "models.json").write_text("not JSON")
    env = os.environ | {"LC_ALL": "C", "PYTHONSAFEPATH": "1", "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-m", "pi_agent", "demo"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    story = [
        "replay of scripted replies",
        "anthropic/",
        "999 != 1000",
        "openai/",
        "repaired",
        "divmod",
        "google/",
        "OK",
    ]
    positions = [done.stdout.index(part) for part in [*story, "total  "]]
    assert positions == sorted(positions)
    assert "$0.0000" not in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_demo_can_be_recorded_again_by_its_script(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(demo, "CASSETTE", tmp_path / "demo.yaml")
    record_cassettes.record_demo()
    assert demo.main([]) == 0
    assert "Both tests pass" in capsys.readouterr().out
