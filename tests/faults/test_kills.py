"""SIGKILL at any moment loses nothing. `PI_KILLS=200` tries that many moments instead of a few."""

import os
import random
import time

import pytest

from pi_ai.testing.scripted import call, say, stall, think
from tests.faults.rig import has_ended

KILLS = int(os.environ.get("PI_KILLS", "8"))
TURNS = 4
FILLER = "a line that never changes\n" * 40_000


def work(request):
    """Each turn edits a large file while commands run. Its size alternates, so that writes both grow and shrink it."""
    turn = len(request.calls) // 3
    if turn == TURNS:
        return stall()
    edit = {"oldText": version(turn), "newText": version(turn + 1)}
    commands = [f"echo quick {turn}", f"echo $$ >> shells; sleep 0.0{turn}; echo slow {turn}"]
    calls = [call("edit", {"path": "file", "edits": [edit]}), *(call("bash", {"command": each}) for each in commands)]
    return [think("Next."), say(*["word "] * 100), *calls]


def version(turn):
    return f"version {turn}{'!' * 5000 * (turn % 2)}\n"


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_run_resumes_with_all_that_was_sent_and_a_whole_file(pi, provider, seed):
    chance = random.Random(seed)
    pi.use_model(chance.choice(["openai-completions", "anthropic-messages", "openai-responses"]))
    (file := pi.project / "file").write_text(version(0) + FILLER)
    (shells := pi.project / "shells").touch()
    provider.always(work)
    with pi.running("go"):
        requests = chance.randint(1, TURNS)
        provider.wait_for(lambda: len(provider.requests) >= requests)
        time.sleep(chance.uniform(0, 0.08))
    provider.wait_for(lambda: provider.open_connections == 0)
    sent, resumed = provider.requests[-1], pi.resume()
    assert resumed.dialogue[: len(sent.dialogue)] == sent.dialogue
    assert sorted(result.id for result in resumed.results) == sorted(made.id for made in resumed.calls)
    provider.wait_for(lambda: file.read_text() in [version(turn) + FILLER for turn in range(TURNS + 1)])
    provider.wait_for(lambda: all(has_ended(int(pid)) for pid in shells.read_text().split()))


def drafted(pi, text):
    return any(text in path.read_text() for path in pi.agent_dir.glob("sessions/*/.*.draft"))


def test_the_text_of_a_reply_that_was_streaming_is_kept(pi, provider):
    provider.will("so far", stall())
    with pi.running("go"):
        provider.wait_for(lambda: drafted(pi, "so far"))
    assert [path.stat().st_mode & 0o777 for path in pi.session.parent.iterdir()] == [0o600] * 2
    pi.resume()
    replies = [(reply["content"][0]["text"], reply["stopReason"]) for reply in pi.stored("assistant")]
    assert replies == [("so far", "aborted"), ("resumed", "stop")]
    assert list(pi.session.parent.iterdir()) == [pi.session]


def test_a_call_that_had_finished_keeps_its_result_while_others_had_not(pi, provider):
    provider.will(call("bash", {"command": "sleep 60"}), call("bash", {"command": "echo deployed"}))
    with pi.running("go"):
        provider.wait_for(lambda: drafted(pi, "deployed"))
    request = pi.resume()
    results = {result.id: result.text for result in request.results}
    assert "may or may not have run" in results[request.calls[0].id] and "deployed" in results[request.calls[1].id]


KILL_INSIDE_A_WRITE = """
import os, signal

def setup(pi):
    def write(descriptor, data, write=os.write):
        if bytes(data[:3]) == b"new":
            write(descriptor, data[:4096])
            os.kill(os.getpid(), signal.SIGKILL)
        return write(descriptor, data)
    os.write = write
"""


def test_a_write_that_the_kill_tears_is_finished(pi, provider, tmp_path):
    (file := pi.project / "file").write_text("old" * 9000)
    (pi.project / "kill.py").write_text(KILL_INSIDE_A_WRITE)
    provider.will(call("write", {"path": "file", "content": "new" * 5000}))
    assert pi.run("-e", "kill.py", "go").returncode == -9
    provider.wait_for(lambda: not any((tmp_path / "temp").iterdir()))
    assert file.read_text() == "new" * 5000
