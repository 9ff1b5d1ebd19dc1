"""Sessions and configuration: nothing is lost, damage is named, and others cannot read them."""

import json
import os
import threading

import pytest

from pi_ai.testing.scripted import call, stall
from tests.command import run_pi
from tests.faults.rig import MEMORY_CAP, limited


@pytest.fixture
def talked(pi, provider):
    """A session of three exchanges."""
    provider.will("first").will("second").will("third")
    pi.run("one", "two", "three")
    return pi.session


def line_with(data, text):
    return next(line for line in data.splitlines(keepends=True) if b'"%b"' % text in line)


DAMAGE = {
    "torn-end": lambda data: data[:-40],
    "garbage-above": lambda data: data.replace(line_with(data, b"first"), b"\xff\x00{]\n"),
    "nuls": lambda data: data.replace(lost := line_with(data, b"second"), bytes(len(lost))),
    "no-header": lambda data: data.partition(b"\n")[2],
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_session_warns_keeps_its_bytes_and_goes_on(pi, provider, talked, kind):
    talked.write_bytes(damaged := DAMAGE[kind](talked.read_bytes()))
    provider.will("fourth")
    assert talked.name.encode() in pi.run("-c", "four").stderr
    assert pi.resume().user_texts == ["one", "two", "three", "four", "again"]
    assert talked.read_bytes().startswith(damaged)


def test_unknown_entries_and_fields_survive_resume_and_fork(pi, talked):
    last = json.loads(talked.read_bytes().splitlines()[-1])
    unknown = json.dumps({"type": "hologram", "id": "h1", "parentId": last["id"], "depth": [3]})
    talked.write_text(talked.read_text().replace('"role":"user"', '"mood":"calm","role":"user"') + unknown + "\n")
    assert pi.resume("--fork", talked).user_texts == ["one", "two", "three", "again"]
    (fork,) = set(talked.parent.iterdir()) - {talked}
    assert unknown in fork.read_text() and fork.read_text().count('"mood":"calm"') == 3


def test_two_processes_on_one_session_each_keep_a_whole_branch(pi, provider, talked):
    other_done = threading.Event()
    provider.will(stall(other_done), "slow reply")
    with pi.running("-c", "slow") as slow:
        provider.wait_for(lambda: provider.open_responses)
        pi.resume()
        other_done.set()
        assert slow.wait(20) == 0
    assert [turn.text for turn in pi.resume().dialogue][-4:] == ["third", "slow", "slow reply", "again"]
    assert "resumed" in talked.read_text()


def test_a_message_that_cannot_be_saved_is_not_sent(pi, provider, talked):
    before = talked.read_bytes()
    assert "Cannot save the session" in pi.refuses("-c", "x" * 500, preexec_fn=limited(RLIMIT_FSIZE=len(before) + 50))
    assert "Cannot save the session" in pi.refuses("--session-dir", talked / "below", "hi")
    assert (talked.read_bytes(), len(provider.requests)) == (before, 3)


def test_what_is_saved_is_private_under_any_umask(pi, tmp_path):
    pi.results(call("bash", {"command": "seq 100000"}), umask=0)
    assert run_pi("--export", pi.session, "page.html", cwd=pi.project, umask=0).returncode == 0
    made = [pi.session, *pi.session.parents[:2], *(tmp_path / "temp").iterdir(), pi.project / "page.html"]
    assert len(made) == 5 and not [path for path in made if path.stat().st_mode & 0o077]


def test_markup_in_an_export_is_text(pi, provider):
    markup = "</script><img src=x onerror=alert(1)> [link](javascript:alert(1))"
    provider.will(markup, call("bash", {"command": f"echo '{markup}'"})).will("done")
    pi.run("--name", markup, markup)
    run_pi("--export", pi.session, "page.html", cwd=pi.project)
    page = (pi.project / "page.html").read_text(encoding="utf-8")
    assert "&lt;img src=x" in page and "<img src=x" not in page and 'href="javascript' not in page


def test_projects_that_share_a_session_folder_keep_their_own_sessions(pi, provider):
    provider.always("ok")
    for name in ("a/b", "a-b"):
        (pi.project / name).mkdir(parents=True)
        pi.run("-c", name, cwd=pi.project / name)
    assert provider.requests[-1].user_texts == ["a-b"]


@pytest.mark.parametrize("name", ["settings.json", "models.json", "auth.json"])
def test_a_config_file_that_cannot_be_used_is_named_and_left_alone(pi, name):
    path, capped = pi.agent_dir / name, limited(**MEMORY_CAP)
    path.write_text(broken := '{\n  "key": "sk-private"\n  "next": 1}')
    error = pi.refuses("hi")
    assert f"{path}:3:3" in error and "sk-private" not in error and path.read_text() == broken
    path.write_text('{"a":' * 500_000)
    assert str(path) in pi.refuses("hi", preexec_fn=capped)
    os.truncate(path, 4 << 30)
    assert f"{path} is larger than the limit" in pi.refuses("hi", preexec_fn=capped)
    path.unlink()
    os.mkfifo(path)
    assert f"{path} is not a regular file" in pi.refuses("hi")


def test_files_as_an_editor_saves_them_give_the_same_request(pi, provider):
    texts = {
        "settings.json": '{\n"defaultTools": ["read"], // Few.\n}',
        "auth.json": '{\n"scripted-openai-completions": {"type": "api_key", "key": "sk-stored"}\n}',
        "models.json": (pi.agent_dir / "models.json").read_text(),
        "AGENTS.md": "Sois bref.\nVoilà.",
        "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Rangé\n---\nTidy.",
        "prompts/greet.md": "---\ndescription: Greet\n---\nGreet $1.\nÀ bientôt.",
    }
    provider.always("ok")
    for shape, ending in (("{}", "\n"), ("\ufeff\n{}\n\n", "\r\n")):
        for name, text in texts.items():
            (pi.agent_dir / name).parent.mkdir(parents=True, exist_ok=True)
            (pi.agent_dir / name).write_text(shape.format(text), encoding="utf-8", newline=ending)
        assert pi.run("/greet Zoé").stderr == b""
    clean, saved = provider.requests
    assert (saved.turns, saved.tools, saved.headers["authorization"]) == (clean.turns, ["read"], "Bearer sk-stored")
    assert "Voilà" in saved.system and "Rangé" in saved.system and saved.user_texts == ["Greet Zoé.\nÀ bientôt."]


def test_input_past_its_limit_is_refused_within_a_memory_cap(pi):
    capped, huge = limited(**MEMORY_CAP), pi.project / "huge.jsonl"
    huge.write_text("text " * 10_000)
    os.truncate(huge, 4 << 30)
    assert "limit of 10 MB" in pi.refuses("@huge.jsonl", preexec_fn=capped)
    assert "limit of 10 MB" in pi.refuses(stdin=b"x" * (11 << 20), preexec_fn=capped)
    assert "256 MB" in pi.refuses("--session", huge, "hi", preexec_fn=capped)
    assert "limit of 512 MB" in pi.refuses("--replay", huge, "hi", preexec_fn=capped)
    assert "limit of 1 MB" in pi.refuses("--system-prompt", huge, "hi", preexec_fn=capped)
    lines = pi.run("--mode", "rpc", stdin=b"x" * (65 << 20) + b'\n{"type":"get_state"}\n', preexec_fn=capped).stdout
    assert [json.loads(line)["success"] for line in lines.splitlines()] == [False, True]


@pytest.mark.parametrize("api", ["openai-responses", "google-generative-ai"])
def test_a_run_replays_in_a_folder_of_any_name(pi, provider, api):
    pi.use_model(api)
    recorded, replayed = pi.project / 'é"b', pi.project / 'c\\"ü'
    provider.will(f"In {recorded}", call("write", {"path": f"{recorded}/made", "content": "x"})).will(f"{recorded}.")
    for folder, flag in ((recorded, "--record"), (replayed, "--replay")):
        folder.mkdir()
        done = pi.run(flag, pi.project / "run.yaml", "go", cwd=folder)
        assert (done.stdout.decode(), done.stderr, (folder / "made").exists()) == (f"{folder}.\n", b"", True)
