"""One session of the real `pi`, driven over RPC, moves through every protocol and is never refused."""

import json
import subprocess
import sys
import threading
from itertools import pairwise

import pytest

from pi_ai.testing.scripted import APIS, ScriptedProvider, call, say, stall, think
from tests.conformance.samples import IMAGE, PNG


class Pi:
    def __init__(self, process):
        self.process = process

    def send(self, type, **fields):
        print(json.dumps({"type": type, **fields}), file=self.process.stdin, flush=True)

    def wait_for(self, **fields):
        return next(event for event in map(json.loads, self.process.stdout) if fields.items() <= event.items())

    def ask(self, command, **fields):
        self.send(command, **fields)
        response = self.wait_for(type="response", command=command)
        assert response["success"], response
        return response.get("data")


@pytest.fixture
def provider(agent_dir):
    with ScriptedProvider() as provider:
        provider.write_models_json(agent_dir)
        yield provider


@pytest.fixture
def pi(provider, tmp_path):
    command = [sys.executable, "-m", "pi_agent", "--mode", "rpc", "--model", f"{provider.model(APIS[0]).ref}:high"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Pi(process)
        process.terminate()


def test_a_session_switches_through_every_protocol_inside_one_tool_loop(provider, pi, tmp_path):
    tour = [*APIS, *reversed(APIS[:-1])]  # There and back, so that each model also meets its own earlier turn.
    switched = [threading.Event() for _ in tour]
    provider.will(think("Let me think."), say("Never finished"), call("read", {"path": "never.txt"}), stall())
    for step, go_on in enumerate(switched):
        (tmp_path / f"{step}.txt").write_text(f"<note {step}>")
        reads = [call("read", {"path": name}) for name in (f"{step}.txt", "absent.txt")]
        provider.will(think(f"Step {step}."), say("Reading."), reads, stall(go_on))
    provider.will("All read.")

    pi.ask("prompt", message="What is this?", images=[IMAGE.to_json()])
    pi.wait_for(type="message_update")
    pi.ask("abort")

    pi.ask("prompt", message="Read the notes.")
    for step, (_, api) in enumerate(pairwise(tour)):
        provider.wait_for(lambda step=step: len(provider.requests) == step + 2)
        assert provider.refusals == []
        pi.ask("set_model", provider=provider.model(api).provider, modelId=provider.model(api).id)
        switched[step].set()
    switched[-1].set()
    pi.wait_for(type="agent_end")

    assert provider.refusals == []
    assert [request.api for request in provider.requests] == [tour[0], *tour, tour[-1]]
    for step, request in enumerate(provider.requests[1:]):
        assert [result.text for result in request.results[::2]] == [f"<note {n}>" for n in range(step)]
        assert [image.text for image in request.images] == [PNG]
        assert "Never finished" not in json.dumps(request.body)
    replies = [message for message in pi.ask("get_messages")["messages"] if message["role"] == "assistant"]
    assert [reply["stopReason"] for reply in replies] == ["aborted", *["toolUse"] * len(tour), "stop"]
