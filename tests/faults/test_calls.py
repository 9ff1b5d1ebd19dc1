"""A model that makes too many calls, the same call twice, or no progress."""

import json

import pytest

from pi_ai.testing.scripted import call, say
from tests.faults.rig import END, HEAD, MEMORY_CAP, delta, limited, raw_server


def test_each_of_thousands_of_calls_runs_once_and_gets_its_own_result(pi):
    pi.use_model(context_window=10_000_000)
    (pi.project / "lines").write_text("".join(f"line {n}\n" for n in range(2000)))
    reads = [call("read", {"path": "lines", "offset": n + 1, "limit": 1}) for n in range(2000)]
    commands = [call("bash", {"command": f"echo {n} | tee -a ran"}) for n in range(150)]
    results = pi.results(*reads, *commands, preexec_fn=limited(RLIMIT_NOFILE=256, **MEMORY_CAP))
    assert [text.split("\n")[0] for text in results] == [*(f"line {n}" for n in range(2000)), *map(str, range(150))]
    assert sorted(map(int, (pi.project / "ran").read_text().split())) == list(range(150))


def test_calls_with_the_same_id_or_none_each_get_their_own_result(pi):
    function = [{"name": "bash", "arguments": json.dumps({"command": f"echo {n}"})} for n in range(4)]
    calls = [
        delta(tool_calls=[{"index": n, "id": id, "function": function[n]}]) for n, id in enumerate(["a", "a", "", ""])
    ]
    replies = iter([[HEAD, *calls, END], [HEAD, delta(content="done"), END]])
    with raw_server(lambda: next(replies)) as url:
        pi.use_model(base_url=url)
        assert pi.run("go").stdout == b"done\n"
    pi.use_model("anthropic-messages")
    results = pi.resume().results
    assert [result.text.strip() for result in results] == ["0", "1", "2", "3"]
    assert len({result.id for result in results}) == 4


def test_odd_numbers_and_text_in_arguments_get_an_answer(pi):
    (pi.project / "a").write_text("one\n")
    results = pi.results(
        call("read", {"path": "a", "limit": 10**400}),
        call("read", {"path": "a", "offset": 1e308}),
        call("bash", {"command": "echo ok", "timeout": 10**400}),
        call("read", {"path": "a\0b"}),
        call("read", {"path": "x" * 100_000}),
        call("write", {"path": "b", "content": "\ud83d"}),
        call("x" * 100_000),
    )
    assert not [result for result in results if len(result) > 2000 or "Error:" in result]
    assert len(pi.resume().results) == 7


@pytest.mark.parametrize("mode", ["text", "json"])
def test_a_model_whose_calls_all_fail_is_stopped(pi, provider, mode):
    provider.always(call("read", {"path": "absent"}))
    done = pi.run("--mode", mode, "go")
    assert (done.returncode, len(provider.requests)) == (1, 100)
    assert b"100 turns in a row" in done.stderr


def test_json_output_grows_in_step_with_the_reply(pi, provider):
    provider.will(say(*["word "] * 2000)).will(say(*["word "] * 8000))
    short, long = (len(pi.run("--mode", "json", "hi").stdout) for _ in range(2))
    assert long < 4.1 * short
