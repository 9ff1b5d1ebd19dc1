"""The rows that run the coding agent with no terminal. Each is the wall time of a whole process."""

import json
import subprocess
from functools import partial

from benchmarks import histories, subjects
from benchmarks.bench import Bench, Row, Sample, check
from benchmarks.replies import MARK, Plan, prose

BOTH = ("ours", "pi")
WITH_EXTRAS = (*BOTH, "ours-all")


def _timed(bench: Bench, command: list[str], expected: str) -> Sample:
    out, figures = bench.run(command)
    check(out.strip(), expected)
    return Sample(figures.wall_ms, figures.mb)


def _print(bench: Bench, plan: Plan, *flags: str) -> Sample:
    bench.configure(plan)
    return _timed(bench, [*subjects.command(bench.subject), *flags, "-p", "Go"], plan.result)


def _one_turn(bench: Bench, _: int) -> Sample:
    return _print(bench, Plan())


def _reads(bench: Bench, size: int) -> Plan:
    (bench.project / "notes.txt").write_text(f"{MARK}\n{prose(1000)}")
    return Plan("reads", size, marks=size)


def _turns(bench: Bench, size: int) -> Sample:
    sample = _print(bench, _reads(bench, size))
    (saved,) = bench.agent_dir.glob("sessions/*/*.jsonl")
    check(saved.read_text().count(MARK), size)
    return sample


def _streamed_text(lines: list[str] | list[bytes]) -> str:
    updates = (json.loads(line).get("assistantMessageEvent", {}) for line in lines)
    return "".join(update["delta"] for update in updates if update.get("type") == "text_delta")


def _json(bench: Bench, size: int) -> Sample:
    bench.configure(plan := Plan("text", size))
    out, figures = bench.run([*subjects.command(bench.subject), "--mode", "json", "Go"])
    check(_streamed_text(out.splitlines()), plan.result)
    return Sample(figures.wall_ms, figures.mb)


def _rpc(bench: Bench, size: int) -> Sample:
    bench.configure(plan := Plan("text", size))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process, lines = bench.start([*subjects.command(bench.subject), "--mode", "rpc"], **pipes), []
    process.stdin.write(b'{"type": "prompt", "message": "Go"}\n')
    process.stdin.flush()
    for line in process.stdout:
        lines.append(line)
        if b'"agent_settled"' in line:
            break
    _, figures = bench.finish(process)
    check(_streamed_text(lines), plan.result)
    return Sample(figures.wall_ms, figures.mb)


def _resume(bench: Bench, size: int, kept: int | None = None) -> Sample:
    session = bench.folder / "session.jsonl"
    histories.write_session(session, bench.project, size, kept=kept)
    return _print(bench, Plan(marks=kept or size), "--session", str(session))


def _bash(bench: Bench, size: int) -> Sample:
    return _print(bench, Plan("bash", size * 1_000_000, marks=1))


def _sdk(bench: Bench, size: int) -> Sample:
    bench.configure(plan := _reads(bench, size))
    return _timed(bench, subjects.client(bench.subject, "sdk"), plan.result)


def _replay(bench: Bench, plan: Plan) -> Sample:
    cassette = str(bench.folder / "cassette.yaml")
    _print(bench, plan, "--record", cassette)
    return _print(bench, plan, "--replay", cassette)


def _replay_deltas(bench: Bench, size: int) -> Sample:
    return _replay(bench, Plan("text", size))


def _replay_turns(bench: Bench, size: int) -> Sample:
    return _replay(bench, _reads(bench, size))


def _list_sessions(bench: Bench, size: int) -> Sample:
    for number in range(size):
        histories.write_session(bench.agent_dir / f"{number}.jsonl", bench.project, 20)
    return _timed(bench, [*subjects.client(bench.subject, "sessions"), str(bench.agent_dir)], f"{size} {size * 20}")


def _list_models(bench: Bench, _: int) -> Sample:
    bench.configure(Plan())
    bench.env |= dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"), "unused")
    out, figures = bench.run([*subjects.command(bench.subject), "--list-models"])
    providers = {line.split()[0] for line in out.splitlines() if line.strip()}
    check({"anthropic", "bench", "openai", "openrouter"} - providers, set())
    return Sample(figures.wall_ms, figures.mb)


COMMAND = [
    Row("print", "`pi -p`, one turn", _one_turn, WITH_EXTRAS),
    Row("turns", "{size} turns, each with a `read`", _turns, BOTH, 200),
    Row("json", "`--mode json`, {size} deltas", _json, BOTH, 20_000),
    Row("rpc", "`--mode rpc`, {size} deltas", _rpc, BOTH, 20_000),
    Row("resume", "Resume {size} entries, 200 of them in context", partial(_resume, kept=200), BOTH, 20_000),
    Row("resume-all", "Resume {size} entries, all in context", _resume, BOTH, 20_000),
    Row("bash", "`bash` printing {size} MB", _bash, BOTH, 200),
    Row("sdk", "A program on the SDK, {size} turns", _sdk, BOTH, 20),
    Row("sessions", "A program that lists {size} sessions", _list_sessions, BOTH, 1000),
    Row("models", "`--list-models`", _list_models, BOTH),
    Row("replay-deltas", "`--replay`, {size} deltas", _replay_deltas, ("ours",), 20_000),
    Row("replay-turns", "`--replay`, {size} turns", _replay_turns, ("ours",), 20),
]
