import json

import pytest

from pi_agent.cli.mcp import main
from pi_ai.errors import PiError

KEY = "sk-0123456789abcdef"


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project)


def test_add_writes_pis_entries_for_the_owner_alone(stubs, project):
    main(["add", "a", "--env", "K=${V}=1", "--cwd", "sub", "--", "npx", "-y", "--", "pkg"])
    main(["add", "b", "--url", "https://b.invalid/mcp", "--bearer-token-env-var", "T", "--exposure", "deferred"])
    main(["add", "-l", "c", "--url", "https://c.invalid", "--oauth-client-id", "me", "--oauth-callback-port", "81"])
    assert json.loads(stubs.file.read_text())["mcpServers"] == {
        "a": {"command": "npx", "args": ["-y", "--", "pkg"], "env": {"K": "${V}=1"}, "cwd": "sub"},
        "b": {"url": "https://b.invalid/mcp", "headers": {"Authorization": "Bearer ${T}"}, "exposure": "deferred"},
    }
    assert json.loads((project / ".pi/mcp.json").read_text())["mcpServers"] == {
        "c": {"url": "https://c.invalid", "oauth": {"clientId": "me", "callbackPort": 81}}
    }
    assert stubs.file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("content", "argv", "cause"),
    [
        ("{}", ["add", "a b", "--", "x"], "only letters"),
        ("{}", ["add", "a"], "either --url"),
        ("{}", ["add", "a", "--url", "example.invalid"], "must start with"),
        ('{"mcpServers": {', ["add", "a", "--", "x"], r"mcp\.json:1:\d+"),
        ('{"mcpServers": []}', ["add", "a", "--", "x"], "must be an object"),
        ('{"mcpServers": {"abc": {"command": "x"}}}', ["remove", "abd"], "Did you mean abc"),
        ('{"mcpServers": {"abc": {"command": "x"}}}', ["login", "abc"], "has no sign-in"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(stubs, content, argv, cause):
    stubs.file.write_text(content)
    with pytest.raises(PiError, match=cause):
        main(argv)
    assert stubs.file.read_text() == content


def test_list_reads_a_file_from_windows_names_bad_entries_and_shows_no_secret(stubs, capsys, project):
    entries = {
        "a-b": stubs.entry(env=None, toolExposure={"h*": "hidden"}),
        "a_b": {"command": "x"},
        "old": {"type": "sse", "url": f"https://old.invalid/{KEY}"},
        "typed": {"command": "x", "env": {"A": [KEY]}},
        "typo": {"url": f"https://me:{KEY}@off.invalid/{KEY}?key={KEY}", "enabled": False, "exposur": "direct"},
        "loud": {"command": "sh", "args": ["-c", 'echo "$@" >&2', "sh", f"db://me:{KEY}1@host", "--token", f"{KEY}2"]},
    }
    stubs.file.write_text("\ufeff" + json.dumps({"mcpServers": entries}, indent=1), "utf-8", newline="\r\n")
    (project / ".pi").mkdir()
    (project / ".pi/mcp.json").write_text("{}")
    assert main(["list", "--json"]) == 1
    out, err = capsys.readouterr()
    report = json.loads(out)
    good, typo, loud = report["servers"]
    assert (good["state"], len(good["tools"]), good["toolExposure"]) == ("connected", 8, {"hang": "hidden"})
    assert (typo["state"], typo["transport"]) == ("disabled", "https://off.invalid")
    assert loud["error"].endswith("db://me:***@host --token ***")
    assert all(cause in error for cause, error in zip(("same names", "SSE", "env.A"), report["errors"], strict=True))
    assert "Did you mean exposure?" in err and "not trusted" in err
    assert KEY not in out + err


def test_a_command_needs_no_dashes_before_it(agent_dir):
    main(["add", "--exposure", "codemode-deferred", "s", "--env", "A=b", "prog", "--cwd", "x"])
    entry = {"command": "prog", "args": ["--cwd", "x"], "env": {"A": "b"}, "exposure": "codemode"}
    assert json.loads((agent_dir / "mcp.json").read_text()) == {"mcpServers": {"s": entry}}
