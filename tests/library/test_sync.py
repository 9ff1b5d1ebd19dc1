import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import pi_ai
from pi_ai.testing import CassetteMiss, ScriptedProvider, say, stall, use_cassette

KEY = ScriptedProvider.api_key


def python(provider, program):
    setup = f"import os, pi_ai\nmodel = pi_ai.Model.model_validate({provider.model().to_json()!r})\n"
    command = [sys.executable, "-uc", setup + program]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


async def test_a_sync_call_works_inside_a_running_loop(provider):
    assert pi_ai.complete_sync(provider.will("Hello").model(), "Hi", api_key=KEY).text == "Hello"


def test_a_sync_stream_is_live(provider):
    seen, kinds = threading.Event(), []
    reply = pi_ai.stream_sync(provider.will(say("Once"), stall(seen)).model(), "Hi", api_key=KEY)
    for event in reply:
        kinds.append(event.type)
        if event.type == "text_delta":
            assert (reply.message.text, reply.message.stop_reason) == ("Once", "pending")
            seen.set()
    assert kinds == ["start", "text_start", "text_delta", "text_end", "done"]
    assert list(reply) == []
    assert reply.result() == event.message


@pytest.mark.parametrize("leave", ["break", "abort"])
def test_leaving_a_stalled_stream_releases_it_and_keeps_the_text(leave, provider):
    reply = pi_ai.stream_sync(provider.will(say("Once"), stall()).model(), "Hi", api_key=KEY)
    for event in reply:
        if event.type == "text_delta":
            if leave == "break":
                break
            reply.abort()
    assert (reply.message.text, reply.message.stop_reason) == ("Once", "aborted")
    provider.wait_for(lambda: provider.open_connections == 0)


def test_threads_call_at_the_same_time(provider):
    all_asked = threading.Barrier(8, timeout=20)
    model = provider.always(lambda request: (all_asked.wait(), request.user_texts[0])[1]).model()
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda text: pi_ai.complete_sync(model, text, api_key=KEY).text, "abcdefgh")
    assert "".join(replies) == "abcdefgh"


def test_a_cassette_applies_and_its_miss_reaches_the_caller(provider, tmp_path):
    model = provider.will("Hello").model()
    with use_cassette(tmp_path / "tape.yaml"):
        pi_ai.complete_sync(model, "Hi", api_key=KEY)
    with use_cassette(tmp_path / "tape.yaml"):
        with pytest.raises(CassetteMiss):
            list(pi_ai.stream_sync(model, "Bye"))
        with pi_ai.stream_sync(model, "Hi") as reply:
            assert reply.result().text == "Hello"


def test_a_sync_call_from_the_background_loop_is_refused_and_does_not_hang(provider):
    model = provider.model()
    with pytest.raises(RuntimeError, match="Await the async call"):
        pi_ai.complete_sync(model, "Hi", api_key=KEY, on_request=lambda _: pi_ai.complete_sync(model, "Hi"))


def test_calls_work_on_both_sides_of_a_fork(provider):
    provider.always(lambda request: request.user_texts[0])
    program = """
ask = lambda text: print(pi_ai.complete_sync(model, text, api_key="key").text)
ask("before")
if os.fork() == 0:
    ask("child")
    raise SystemExit
os.wait()
ask("parent")
"""
    assert python(provider, program).communicate(timeout=60)[0].split() == ["before", "child", "parent"]


@pytest.mark.parametrize("call", ["complete_sync(model, 'Hi', api_key='k')", "stream_sync(model, 'Hi', api_key='k')"])
def test_ctrl_c_ends_the_call_and_the_next_one_works(call, provider):
    provider.will(say("Once"), stall()).will("Again")
    program = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    list(pi_ai.{call})
except KeyboardInterrupt:
    print(pi_ai.complete_sync(model, "Hi", api_key="key").text)
"""
    child = python(provider, program)
    provider.wait_for(lambda: provider.open_responses)
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=60) == ("Again\n", "")


def test_a_program_ends_quietly_with_a_stream_half_read(provider):
    provider.will(say("Once"), stall())
    child = python(provider, "events = iter(pi_ai.stream_sync(model, 'Hi', api_key='key'))\nprint(next(events).type)")
    assert child.communicate(timeout=60) == ("start\n", "")
