"""Streamable HTTP and OAuth, against a loopback server that is both the MCP server and its authorization server."""

import asyncio
import base64
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import pytest

from pi_agent.builtin.mcp import server as mcp_server
from tests.builtin.conftest import Notes, until
from tests.builtin.stub_server import Stub, text
from tests.command import run_pi, start_pi


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp"
        self.stub = Stub({}, lambda *_, **__: None)
        self.open, self.session, self.needed_scope = True, "first", None
        self.statuses, self.calls, self.grants, self.revoked = [], [], [], []
        self.tokens, self.asked = {}, {}

    def route(self, path, query, body, headers):
        """A status, a JSON body and headers."""
        match path:
            case "/mcp" if body:
                return self.mcp(json.loads(body), headers)
            case "/.well-known/oauth-protected-resource/mcp":
                return (
                    200,
                    {"resource": self.url, "authorization_servers": [self.origin], "scopes_supported": ["read"]},
                    {},
                )
            case "/.well-known/oauth-authorization-server" | "/elsewhere":
                ends = {
                    f"{end}_endpoint": f"{self.origin}/{end}"
                    for end in ("authorization", "token", "registration", "revocation")
                }
                return 200, {"issuer": self.origin, "code_challenge_methods_supported": ["S256"], **ends}, {}
            case "/registration":
                return 201, json.loads(body) | {"client_id": "registered"}, {}
            case "/authorization":
                self.asked = query
                return (
                    302,
                    {},
                    {"location": f"{query['redirect_uri']}?{urlencode({'code': 'c', 'state': query['state']})}"},
                )
            case "/token":
                return self.token(dict(parse_qsl(body)) | {"client": headers.get("authorization")})
            case "/revocation":
                self.revoked.append(dict(parse_qsl(body))["token"])
                return 200, {}, {}
        return 405 if path == "/mcp" else 404, {}, {}

    def token(self, form):
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest()).rstrip(b"=")
        if proof.decode() != self.asked["code_challenge"] and form.get("refresh_token") != f"again-{len(self.grants)}":
            return 400, {"error": "invalid_grant"}, {}
        self.grants.append(form)
        token = f"token-number-{len(self.grants)}"
        self.tokens[token] = self.asked.get("scope", "").split()
        return 200, {"access_token": token, "token_type": "Bearer", "refresh_token": f"again-{len(self.grants)}"}, {}

    def mcp(self, message, headers):
        token = headers.get("authorization", "").removeprefix("Bearer ")
        if self.statuses:
            return self.statuses.pop(0), {"error": f"no good: {token}"}, {}
        if not self.open and token not in self.tokens:
            return 401, {}, {"www-authenticate": "Bearer"}
        if message["method"] != "initialize" and headers.get("mcp-session-id") != self.session:
            return 404, {}, {}
        if message["method"] == "tools/call":
            if self.needed_scope and self.needed_scope not in self.tokens[token]:
                return 403, {}, {"www-authenticate": f'Bearer error="insufficient_scope", scope="{self.needed_scope}"'}
            self.calls.append(token)
        if "id" not in message:
            return 202, {}, {}
        return (
            200,
            {"jsonrpc": "2.0", "id": message["id"], **self.stub.answer(message)},
            {"mcp-session-id": self.session},
        )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        status, answer, headers = self.server.route(url.path, dict(parse_qsl(url.query)), body, self.headers)
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(mcp_server, "_RETRY_DELAYS_S", (0, 0))
    monkeypatch.setattr("pi_agent.builtin.mcp.command.open_in_browser", lambda url: None)
    with Site() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


class RemoteBrowser(Notes):
    """A user whose browser cannot reach this machine, and who pastes a wrong address first."""

    interactive = True

    async def input(self, title, placeholder=""):
        if "not the end" not in self.said[-1]:
            return "http://127.0.0.1/callback?code=x&state=other"
        return (await asyncio.to_thread(httpx.get, self.said[-2].split()[-1])).headers["location"]


async def test_connecting_is_retried_but_a_call_only_if_its_session_was_forgotten(agent_for, stubs, site, monkeypatch):
    monkeypatch.setenv("SECRET", "0123456789")
    stubs.write(web={"url": site.url, "exposure": "direct", "headers": {"Authorization": "Bearer ${SECRET}"}})
    site.statuses = [503, 429]
    async with agent_for() as agent:
        assert (await agent.use("mcp__web__forecast")).text == "forecast ran"
        site.statuses = [500]
        assert 'HTTP 500. {"error": "no good: ***"}' in (await agent.use("mcp__web__forecast")).text
        site.session = "second"
        assert (await agent.use("mcp__web__forecast")).text == "forecast ran"
    assert site.calls == ["0123456789"] * 2


async def test_a_server_that_has_gone_fails_the_call_and_then_the_connection(agent_for, stubs, site):
    stubs.write(web={"url": site.url, "exposure": "direct"})
    async with agent_for() as agent:
        await agent.declared()
        site.shutdown()
        site.server_close()
        assert "cannot be reached" in (await agent.use("mcp__web__forecast")).text
        await agent.prompt("/mcp reconnect web")
    assert agent.ui.said[-1].startswith("web: failed") and "cannot be reached" in agent.ui.said[-1]


async def test_a_body_past_the_limit_fails_only_its_call(agent_for, stubs, site, monkeypatch):
    monkeypatch.setattr("pi_agent.builtin.mcp.transports.MAX_MESSAGE_BYTES", 5000)
    stubs.write(web={"url": site.url, "exposure": "direct"})
    async with agent_for() as agent:
        assert "a message of more than" in (await agent.use("mcp__web__give", {"result": text("x" * 5000)})).text
        assert (await agent.use("mcp__web__forecast")).text == "forecast ran"


async def test_a_providers_credential_is_sent_when_the_user_asks(agent_for, stubs, site, provider):
    stubs.write(web={"url": site.url, "exposure": "direct", "auth": {"provider": provider.model().provider}})
    async with agent_for() as agent:
        await agent.use("mcp__web__forecast")
        site.open = False
        assert "pi auth login" in (await agent.use("mcp__web__forecast")).text
    assert site.calls == [provider.api_key]


async def test_a_login_from_a_shell_serves_one_server_and_is_renewed_until_logout(
    agent_for, stubs, site, project, agent_dir
):
    site.open = False
    stubs.write(**{name: {"url": site.url, "exposure": "direct"} for name in ("work", "home")})
    async with agent_for() as agent:
        await agent.declared()
        assert "pi mcp login work" in agent.told
        with start_pi("mcp", "login", "work", cwd=project, text=True) as pi:
            link = next(line for line in pi.stdout if line.startswith("http")).strip()
            assert httpx.get(link, follow_redirects=True).is_success
            assert "Signed in" in pi.stdout.read()
        assert (pi.returncode, site.asked["scope"], site.asked["resource"]) == (0, "read", site.url)
        assert (agent_dir / "mcp-auth.json").stat().st_mode & 0o077 == 0

        assert {name.split("__")[1] for name in await agent.declared() if "__" in name} == {"work"}
        await agent.use("mcp__work__forecast")
        site.tokens.clear()
        await agent.use("mcp__work__forecast")
        assert site.calls == ["token-number-1", "token-number-2"]

        assert b"Signed out" in run_pi("mcp", "logout", "work", cwd=project).stdout
        assert "again-2" in site.revoked
        assert "needs a sign-in" in (await agent.use("mcp__work__forecast")).text


async def test_a_registered_client_signs_in_by_a_pasted_address_and_steps_up(agent_for, stubs, site):
    site.open = False
    oauth = {
        "clientId": "mine",
        "clientSecret": "!echo hush-hush",
        "scope": "a",
        "authServerMetadataUrl": f"{site.origin}/elsewhere",
    }
    stubs.write(web={"url": site.url, "exposure": "direct", "oauth": oauth})
    async with agent_for(ui=RemoteBrowser()) as agent:
        await until(lambda: "needs a sign-in" in agent.told)
        await agent.prompt("/mcp login web")
        assert agent.ui.said[-1].startswith("web: connected")
        site.needed_scope = "b"
        assert "/mcp login web" in (await agent.use("mcp__web__forecast")).text
        await agent.prompt("/mcp login web")
        site.tokens.clear()
        assert (await agent.use("mcp__web__forecast")).text == "forecast ran"
    assert (site.asked["client_id"], site.asked["scope"]) == ("mine", "a b")
    assert urlsplit(site.asked["redirect_uri"]).path == "/callback"
    assert [grant["client"] for grant in site.grants] == [f"Basic {base64.b64encode(b'mine:hush-hush').decode()}"] * 3


async def test_dismissing_the_question_ends_a_login(agent_for, stubs, site):
    site.open, ui = False, Notes()
    ui.interactive = True
    stubs.write(web={"url": site.url})
    async with agent_for(ui=ui) as agent:
        await agent.prompt("/mcp login web")
    assert "The sign-in was cancelled." in ui.said


async def test_the_originals_sign_in_is_used_and_renewed_in_its_file(agent_for, stubs, site, agent_dir):
    site.open, site.asked, site.tokens = False, {"code_challenge": ""}, {"the-originals": []}
    stubs.write(**{"my-web": {"url": site.url, "exposure": "direct"}})
    name, file = f"mcp__my_web|{site.url}", agent_dir / "mcp-auth.json"
    entry = {
        "serverUrl": site.url,
        "discovery": {"authorizationServerMetadata": site.route("/elsewhere", {}, "", {})[1]},
        "clientInformation": {"client_id": "theirs", "client_name": "pi", "token_endpoint_auth_method": "none"},
        "tokens": {"access_token": "the-originals", "token_type": "Bearer", "refresh_token": "again-0"},
        "unknown": 1,
    }
    file.write_text(json.dumps({name: entry, "other": {}}))
    async with agent_for() as agent:
        await agent.use("mcp__my_web__forecast")
        site.tokens.clear()
        await agent.use("mcp__my_web__forecast")
        saved = json.loads(file.read_text())
        assert (saved[name]["tokens"]["refresh_token"], saved[name]["unknown"], saved["other"]) == ("again-1", 1, {})
        assert saved[name]["clientInformation"] == entry["clientInformation"]

        saved[name]["tokens"]["access_token"] = "renewed-by-the-original"
        file.write_text(json.dumps(saved))
        site.tokens = {"renewed-by-the-original": []}
        await agent.use("mcp__my_web__forecast")
    assert site.calls == ["the-originals", "token-number-1", "renewed-by-the-original"]
    assert [grant["client_id"] for grant in site.grants] == ["theirs"]


async def test_reading_a_resource_is_retried_once(agent_for, stubs, site):
    site.stub.plan["resources"] = True
    stubs.write(web={"url": site.url, "exposure": "direct"})
    async with agent_for() as agent:
        await agent.declared()
        for statuses, is_error in (([503], False), ([503, 503], True)):
            site.statuses = statuses
            assert (await agent.use("read_mcp_resource", {"server": "web", "uri": "note://a"})).is_error == is_error
