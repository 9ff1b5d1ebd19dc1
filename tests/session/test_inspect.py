"""`pi inspect` shows the request and its repairs, and does nothing else."""

import json
import socket

import pytest

from pi_agent.cli import inspect
from pi_ai.errors import PiError
from pi_ai.messages import SystemMessage
from tests.session.build import reply, session_of, user


@pytest.fixture
def path(tmp_path, agent_dir, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("inspect used the network"))
    provider = {
        "api": "anthropic-messages",
        "baseUrl": "http://me:SECRET@127.0.0.1:1/base?token=SECRET",
        "apiKey": f"!touch {tmp_path}/ran; echo SECRET",
        "headers": {"x-token": "SECRET"},
        "models": [{"id": "m", "reasoning": True, "headers": {"x-other": "SECRET"}}],
    }
    (agent_dir / "models.json").write_text(json.dumps({"providers": {"p": provider}}))
    history = (user("ASKED \x9b2J"), reply("", ("call|1", "read", {})), reply("HALF", stop_reason="aborted"))
    history += (user("GO ON"), reply("DONE"))
    return session_of(SystemMessage(content="PROMPT"), *history, user("AGAIN"), directory=tmp_path, cwd=tmp_path).path


def test_the_request_and_its_repairs_are_shown_without_secrets_or_side_effects(path, capsys):
    before = path.read_bytes()
    assert inspect.main([str(path), "--thinking", "high", "--json"]) == 0
    output = capsys.readouterr().out
    shown = json.loads(output)
    assert (shown["model"], shown["body"]["system"][0]["text"]) == ("p/m", "PROMPT")
    assert shown["body"]["thinking"]["type"] == "enabled"
    assert shown["body"]["messages"][2]["content"][0]["type"] == "tool_result"
    assert {"drop_failed_turns", "pair_results", "make_calls_legal"} <= {each["name"] for each in shown["repairs"]}
    assert "SECRET" not in output
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("model", ["openai/gpt-5", "ollama/unlisted"])
def test_another_model_needs_no_key_or_server_and_text_cannot_control_the_terminal(path, capsys, model):
    inspect.main([str(path), "--model", model])
    output = capsys.readouterr().out
    assert output.startswith("POST http")
    assert all(expected in output for expected in ("ASKED", "AGAIN", "Repairs:\n- "))
    assert "\x9b" not in output


def test_a_session_that_is_not_there_is_not_created(tmp_path):
    with pytest.raises(PiError, match=r"absent\.jsonl"):
        inspect.main([str(tmp_path / "absent.jsonl")])
    assert list(tmp_path.iterdir()) == []
