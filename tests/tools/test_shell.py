import asyncio
import os
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import psutil
import pytest

from pi_agent.tools import ShellOutcome, ToolConfig, output, run_shell

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs setsid and /proc")


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_output_status_and_environment(bench, monkeypatch):
    monkeypatch.setenv("GONE", "x")
    bench.env = {"GONE": None, "HERE": "é"}
    bench.configure(command_prefix="FIRST=1")
    result = await bench.bash(command='echo "$FIRST$HERE${GONE-}"; pwd >&2; exit 3')
    assert result.is_error and result.text == f"1é\n{bench.cwd}\n\n[The command exited with code 3.]"
    assert result.structured_content.items() >= {"output": f"1é\n{bench.cwd}\n", "exit_code": 3}.items()
    assert (await bench.bash(command="kill -9 $$")).structured_content["exit_code"] == 137
    assert (await bench.bash(command="true", timeout=10**400)).text == "(no output)"


async def test_a_command_cannot_wait_for_input(bench):
    result = await bench.bash(command="cat; read x || echo no stdin; (read x </dev/tty) 2>/dev/null || echo no tty")
    assert result.text == "no stdin\nno tty\n"


async def test_what_cannot_run_gets_a_reason(bench):
    assert "NUL" in (await bench.bash(command="echo \0")).text
    assert "surrogate" in (await bench.bash(command="echo \udc80")).text
    assert "too long" in (await bench.bash(command="#" * 20_000_000)).text
    for timeout in (0, -1, float("nan")):
        assert "timeout must be" in (await bench.bash(command="touch ran", timeout=timeout)).text
    bench.cwd.rmdir()
    assert f"{bench.cwd} does not exist" in (await bench.bash(command="true")).text
    bench.cwd.mkdir()
    bench.configure(shell_path="~/no-shell")
    assert "shellPath" in (await bench.bash(command="true")).text


async def test_a_command_longer_than_one_argument_runs(bench):
    body = "é 'q' $x \\ `z`\n" * 20_000
    result = await bench.bash(command=f"cat > big <<'END'\n{body}END\necho $#; cat")
    assert result.text == "0\n" and (bench.cwd / "big").read_text() == body


async def test_output_is_readable_text(bench):
    command = r"printf '\033[31m\303'; sleep 0.05; printf '\251\033]0;title\007\r\n1%%\r2%%\na\0b\377.'"
    assert (await bench.bash(command=command)).text == "é\n1%\n2%\na b\ufffd."
    assert "\ufffd" not in bench.updates[1].text


async def test_binary_output_is_saved_and_not_shown(bench):
    noise = bench.put("noise", random.Random(0).randbytes(30_000)).read_bytes()
    result = await bench.bash(command="echo start; cat noise; echo; echo end")
    assert len(result.text) < 500 and all(word in result.text for word in ("start\n", "[binary data]", "\nend\n"))
    assert Path(result.details["fullOutputPath"]).read_bytes() == b"start\n" + noise + b"\nend\n"
    assert (await bench.bash(command="head -c 3000000 /dev/zero")).text.startswith("[binary data]\n")


async def test_the_last_lines_are_shown_and_all_are_saved_privately(bench):
    result = await bench.bash(command="seq 5000")
    saved = Path(result.details["fullOutputPath"])
    assert result.text.startswith("3001\n") and "last 2000 of 5000 lines" in result.text and str(saved) in result.text
    assert saved.read_text() == result.structured_content["output"] == "".join(f"{n}\n" for n in range(1, 5001))
    assert (saved.parent, saved.stat().st_mode & 0o777) == (bench.temp, 0o600)


async def test_a_flood_takes_little_memory(bench):
    tracemalloc.start()
    result = await bench.bash(command="echo first; yes é | tr -d '\\n' | head -c 40000000; echo last")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    facts = result.structured_content
    assert "éélast\n" in result.text and "\ufffd" not in result.text and len(result.text.encode()) < 52_000
    assert facts["truncated"] and facts["output"].startswith("first\né") and facts["output"].endswith("élast\n")
    assert Path(facts["full_output_path"]).stat().st_size == 40_000_011
    assert peak < 15_000_000


async def test_the_saved_copy_is_bounded_and_never_passed_off_as_whole(bench, monkeypatch):
    monkeypatch.setattr(output, "MAX_SAVED_BYTES", 100_000)
    result = await bench.bash(command="seq 300000")
    assert "Only the start could be saved" in result.text and "300000\n" in result.text
    assert Path(result.details["fullOutputPath"]).stat().st_size == 100_000
    bench.temp.rename(bench.cwd / "moved")
    result = await bench.bash(command="seq 300000")
    assert not result.is_error and "could not be saved" in result.text and "300000\n" in result.text
    assert "full_output_path" not in result.structured_content and result.structured_content["full_output_error"]


STAY = "sh -c 'echo $$ >> pids; exec sleep 300'"
ESCAPES = [
    f"{STAY} &",
    f"(trap '' TERM HUP; {STAY}) &",
    f"setsid {STAY} &",
    f"(setsid {STAY} >/dev/null 2>&1 &)",
    f"(sleep 0.2; env -i setsid {STAY} >/dev/null 2>&1 &)",
    f"set -m; {STAY} &",
]


@linux
@pytest.mark.parametrize("how", ["abort", "timeout"])
async def test_every_descendant_ends_and_the_output_so_far_is_kept(bench, how):
    pids = bench.put("pids", "")
    command = "\n".join(["echo so far", *ESCAPES, "sleep 300"])
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        task = asyncio.create_task(bench.bash(command=command, timeout=2 if how == "timeout" else None))
        await until(lambda: len(pids.read_text().split()) == len(ESCAPES))
        if how == "abort":
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert bench.updates[-1].text == "so far\n"
        else:
            result = await task
            assert result.is_error and result.text.startswith("so far\n\n[The command timed out after 2 seconds")
        await until(lambda: not any(alive(int(pid)) for pid in pids.read_text().split()))
        assert bystander.poll() is None


@linux
async def test_an_abort_at_any_moment_leaves_no_process_or_descriptor(bench):
    me = psutil.Process()
    descriptors, children = me.num_fds(), set(me.children())
    for turns in range(8):
        task = asyncio.create_task(bench.bash(command="yes"))
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() and set(me.children()) <= children
    await until(lambda: me.num_fds() <= descriptors)


async def test_a_background_process_does_not_hold_the_call_and_outlives_the_agent(bench):
    job = "(while [ ! -e stop ]; do echo tick; sleep 0.01; done; seq 100000 && touch survived) & echo started"
    script = (
        "import asyncio, pathlib, sys; from pi_agent.tools import ToolConfig, run_shell;"
        "print(asyncio.run(run_shell(sys.argv[1], pathlib.Path.cwd(), ToolConfig())).output)"
    )
    try:
        done = subprocess.run([sys.executable, "-c", script, job], cwd=bench.cwd, capture_output=True, timeout=30)
    finally:
        bench.put("stop", "")
    assert b"started" in done.stdout and done.stderr == b""
    await until((bench.cwd / "survived").exists)


async def test_many_calls_at_once_each_get_their_own_output(bench):
    results = await asyncio.gather(*(bench.bash(command=f"echo {n}") for n in range(64)))
    assert [result.text for result in results] == [f"{n}\n" for n in range(64)]


async def test_a_command_of_the_user_streams_and_reports_when_cancelled(bench):
    pieces, outcomes = [], []
    outcome = await run_shell("echo hi; exit 3", bench.cwd, ToolConfig(), pieces.append)
    assert (outcome, pieces) == (ShellOutcome("hi\n", 3, False, None), ["hi\n"])
    task = asyncio.create_task(
        run_shell("echo more; sleep 300", bench.cwd, ToolConfig(), pieces.append, outcomes.append)
    )
    await until(lambda: len(pieces) == 2)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and outcomes == [ShellOutcome("more\n", None, False, None)]


async def test_a_missing_program_comes_with_advice(bench, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "Install PowerShell" in (await bench.powershell(command="Get-Date")).text
    assert (await bench.bash(command="echo ok")).text == "ok\n"
