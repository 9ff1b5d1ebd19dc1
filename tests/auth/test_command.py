"""`pi auth`. The JSON and the exit statuses of `check` are the original's."""

import json
import os
import pty
import stat
import subprocess
import sys

import pytest

from pi_agent.cli.auth import main
from pi_ai.errors import PiError

NOT_CONFIGURED = {"status": "not_ready", "reason": "credentials_not_configured"}


@pytest.fixture
def run(capsys, files):
    login = {"type": "oauth", "access": "old", "refresh": "r", "expires": 1}
    keys = {"groq": {"type": "api_key", "key": "k1"}, "xai": {"type": "api_key", "key": "!exit 1"}}
    files(auth=keys | {"openai-codex": login})
    return lambda line: (main(line.split()), capsys.readouterr().out)


@pytest.mark.parametrize(
    ("flags", "status", "result"),
    [
        ("--provider groq", 0, {"status": "ready", "authType": "api_key"}),
        ("--provider groq --credentials", 0, {"status": "ready", "authType": "api_key", "credentials": "k1"}),
        ("--provider openai-codex --no-refresh", 0, {"status": "ready", "authType": "oauth"}),
        ("--provider openai-codex", 2, {"status": "invalid", "reason": "invalid_state"}),
        ("--provider mistral", 1, NOT_CONFIGURED),
        ("--provider xai", 1, NOT_CONFIGURED),
        ("--provider nope", 1, {"status": "not_ready", "reason": "provider_not_found"}),
        ("--model zzzzz", 2, {"status": "invalid", "reason": "invalid_state"}),
    ],
)
def test_check(run, flags, status, result):
    code, output = run(f"check --json {flags}")
    assert (code, json.loads(output)) == (status, result | {"provider": flags.split()[1]})
    assert run(f"check {flags}") == (status, result.get("credentials", result["status"]) + "\n")


def test_printing_a_key_by_provider_or_model(run, credentials):
    ref = credentials.catalog.get_models("groq")[0].ref
    assert run("print-api-key --provider groq") == run(f"print-api-key --model {ref}") == (0, "k1\n")


def test_a_printed_token_lasts_as_long_as_asked(run, server):
    server.routes["/token"] = [{"access_token": f"t{n}", "expires_in": 1800 * n} for n in (1, 2, 3)]
    line = "print-bearer-token --provider openai-codex"
    assert run(line) == run(f"{line} --min-expiry 10m") == (0, "t1\n")
    assert run(f"{line} --min-expiry 45m") == (0, "t2\n")
    with pytest.raises(PiError, match="does not last"):
        run(f"{line} --min-expiry 2h")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("print-api-key --provider openai-codex", "has a login"),
        ("print-bearer-token --provider groq", "has an API key"),
        ("print-api-key --provider mistral", "no credential"),
        ("logout grok", "Did you mean groq"),
        ("login groq", "interactive terminal"),
    ],
)
def test_mistakes_are_explained(run, line, cause):
    with pytest.raises(PiError, match=cause):
        run(line)


def test_logout_can_be_repeated(run, files):
    assert [run("logout groq")[0] for _ in range(2)] == [0, 0]
    assert files("auth").keys() == {"xai", "openai-codex"}


@pytest.mark.parametrize(
    ("provider", "question", "typed", "secret"),
    [("groq", b"API key", b"gsk-hush\r", "gsk-hush"), ("openrouter", b"paste", b"code\r", "sk-or-hush")],
)
async def test_login_in_a_terminal_shows_no_secret(credentials, server, agent_dir, provider, question, typed, secret):
    server.routes["/token"] = {"key": "sk-or-hush"}
    terminal, its_end = pty.openpty()
    command = [sys.executable, "-m", "pi_agent", "auth", "login", provider, "--no-browser"]
    with subprocess.Popen(command, stdin=its_end, stdout=its_end, stderr=its_end) as process:
        os.close(its_end)
        screen = b""
        for awaited, reply in ((question, typed), (b"Saved", b"")):
            while awaited not in screen:
                screen += os.read(terminal, 4096)
            os.write(terminal, reply)
    os.close(terminal)
    assert (process.returncode, b"hush" in screen) == (0, False)
    assert (await credentials.resolve(provider)).secret == secret
    assert stat.S_IMODE((agent_dir / "auth.json").stat().st_mode) == 0o600
