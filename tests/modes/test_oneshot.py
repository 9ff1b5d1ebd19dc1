import gzip
import json
import signal
import subprocess

import psutil
import pytest

from pi_ai.testing.scripted import call, fail, say, usage
from tests.command import run_pi, start_pi
from tests.conftest import SHARED, needs_shared


def test_with_no_key_it_says_which_variable_to_set(project):
    anyone, named = (
        run_pi("-p", "hi", cwd=project),
        run_pi("--model", "groq/llama-3.3-70b-versatile", "hi", cwd=project),
    )
    assert (anyone.returncode, named.returncode) == (1, 1)
    assert b"ANTHROPIC_API_KEY" in anyone.stderr
    assert b"GROQ_API_KEY" in named.stderr


def test_a_mistyped_flag_is_refused_with_the_nearest(project):
    done = run_pi("--modle", "x", "hi", cwd=project)
    assert (done.returncode, done.stderr) == (1, b"pi: Unknown option --modle. Did you mean --mode or --model?\n")


def test_values_and_messages_may_start_with_a_dash(provider, model, project):
    provider.always("ok")
    assert run_pi(*model, "--tools", "-write", "- a list", "--", "--help", cwd=project).stdout == b"ok\n"
    assert provider.requests[-1].user_texts == ["- a list", "--help"]
    assert sorted(provider.requests[-1].tools) == ["bash", "edit", "read"]


def test_no_module_in_the_working_directory_is_imported(provider, model, project):
    for name in ("typing", "json", "asyncio", "httpx", "pi_ai"):
        (project / f"{name}.py").write_text("raise SystemExit('imported')")
    provider.will("ok")
    assert run_pi(*model, "hi", cwd=project).stdout == b"ok\n"


def test_what_an_extension_prints_stays_out_of_the_json(provider, model, project):
    (project / "loud.py").write_text("import os\ndef setup(pi):\n    print('one')\n    os.system('echo two')\n")
    provider.will("ok")
    done = run_pi(*model, "-e", "loud.py", "--mode", "json", "hi", cwd=project)
    assert [json.loads(line)["type"] for line in done.stdout.splitlines()][-1] == "agent_settled"
    assert done.stderr.split() == [b"one", b"two"]


@pytest.mark.parametrize("mode", ["text", "json"])
def test_reaching_the_cost_cap_ends_the_run_with_an_error(provider, agent_dir, project, mode):
    model = provider.model(cost={"input": 1000, "output": 0})
    provider.write_models_json(agent_dir, [model])
    provider.always(call("bash", {"command": "true"}), usage(100, 1))
    done = run_pi("--model", model.ref, "--max-cost", "0.05", "--mode", mode, "hi", cwd=project)
    assert (done.returncode, len(provider.requests)) == (1, 1)
    assert b"cost cap" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_orphan_and_a_session_that_resumes(provider, model, project, number):
    provider.will(call("bash", {"command": "sleep 60 & echo $! > new; mv new pid; wait"})).will("resumed")
    with start_pi(*model, "hi", cwd=project, stdin=subprocess.DEVNULL) as pi:
        provider.wait_for((project / "pid").exists)
        child = psutil.Process(int((project / "pid").read_text()))
        pi.send_signal(number)
        assert (pi.wait(20), pi.stderr.read()) == (128 + number, b"")
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
    assert run_pi("-c", "again", cwd=project).stdout == b"resumed\n"
    assert "aborted" in provider.requests[-1].results[0].text


def test_a_reader_that_leaves_early_gets_a_quiet_exit(provider, model, project):
    provider.will(say(*["some words "] * 5000))
    with start_pi(*model, "--mode", "json", "hi", cwd=project, stdin=subprocess.DEVNULL) as pi:
        pi.stdout.readline()
        pi.stdout.close()
        assert (pi.wait(20), pi.stderr.read()) == (141, b"")


@needs_shared
@pytest.mark.parametrize("stored", sorted((SHARED / "pi-formats/sessions").glob("*")), ids=lambda path: path.name)
def test_the_originals_sessions_resume(provider, model, project, stored):
    data = stored.read_bytes()
    header, rest = (gzip.decompress(data) if stored.suffix == ".gz" else data).split(b"\n", 1)
    (project / "old.jsonl").write_bytes(json.dumps(json.loads(header) | {"cwd": str(project)}).encode() + b"\n" + rest)
    provider.always("ok")
    assert run_pi(*model, "--session", "old.jsonl", "again", cwd=project).stdout == b"ok\n"
    assert len(provider.requests[-1].user_texts) > 1


def test_a_failed_prompt_is_reported_and_the_next_is_still_sent(provider, model, project):
    provider.will(fail("invalid_request")).will("ok")
    done = run_pi(*model, "one", "two", cwd=project, stdin=b" \n")
    assert (done.returncode, done.stdout, b"400" in done.stderr) == (0, b"ok\n", True)
    assert provider.requests[0].user_texts == ["one"]


def test_an_attachment_is_found_from_where_the_command_was_typed(provider, model, project, tmp_path):
    provider.always("ok")
    (tmp_path / "note.txt").write_text("THE-NOTE")
    run_pi(*model, "--session", "s.jsonl", "one", cwd=project)
    run_pi(*model, "--session", project / "s.jsonl", "@note.txt", cwd=tmp_path)
    assert "THE-NOTE" in provider.requests[-1].user_texts[-1]


def test_an_extensions_flag_that_pi_already_has_is_reported(provider, model, project):
    provider.always("ok")
    (project / "clash.py").write_text("def setup(pi):\n    pi.flag('verbose')")
    assert b"--verbose is never set" in run_pi(*model, "-e", "clash.py", "hi", cwd=project).stderr


def test_the_list_of_models_has_those_that_trusted_extensions_add(project):
    config = {"baseUrl": "http://127.0.0.1:1", "api": "openai-completions", "apiKey": "k", "models": [{"id": "zebra"}]}
    (project / ".pi/extensions").mkdir(parents=True)
    (project / ".pi/extensions/acme.py").write_text(f"def setup(pi):\n    pi.provider('acme', {config})")
    listed = [b"zebra" in run_pi("--list-models", *flags, cwd=project).stdout for flags in ([], ["-a"], ["-a", "-ne"])]
    assert listed == [False, True, False]
