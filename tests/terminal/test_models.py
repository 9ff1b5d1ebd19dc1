"""Choosing a model and getting access to one, on a real terminal."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pi_ai.testing.scripted import think
from tests.catalog.support import json_server, router_model, upstream_model, upstream_provider
from tests.command import PI
from tests.terminal.window import ALT_UP, DOWN, ENTER, ESCAPE, SHIFT_TAB, ctrl, pasted

LINK = "https://login.invalid/device?" + "long" * 30


@pytest.fixture
def local_server():
    """It lists one model, and grants any sign-in."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/v1/models" else 404)
            self.end_headers()
            self.wfile.write(b'{"data": [{"id": "tiny", "max_model_len": 8000}]}')

        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            device = {
                "device_code": "d",
                "user_code": "ABCD",
                "verification_uri": LINK,
                "interval": 0,
                "expires_in": 60,
            }
            tokens = {"access_token": "account-secret", "refresh_token": "r", "expires_in": 3600}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(device if self.path == "/device" else tokens).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_picker_has_usable_models_first_and_a_switch_says_what_changes(pi, provider, settings):
    provider.will(think("Signed thought."), "One.").will("Two.")
    window = pi("go", api="anthropic-messages", columns=100).settles("One.").type(ctrl("l"), "sonnet").asks("› sonnet")
    rows = window.editor.split("\n")[2:12]
    assert "✓" in rows[0] and "128k" in rows[0] and any("$3/$15" in row for row in rows)
    window.type(ctrl("r")).shows("cannot be refreshed offline")
    other = provider.model("openai-completions")
    window.type(ctrl("u"), other.ref, ctrl("s")).shows(f"Model: {other.ref}. The session is unchanged", "Saved")
    assert "thinking" in window.text.partition("The session is unchanged")[2]
    assert (settings()["defaultProvider"], settings()["defaultModel"]) == (other.provider, other.id)
    window.send("again").settles("Two.").send("/new")
    assert provider.requests[-1].model == other.id
    window.shows(f"New session ━━ Model: {provider.model('anthropic-messages').ref}")  # The flag's, and it says so.


def test_a_refresh_of_the_catalog_brings_new_models_into_the_open_picker(pi):
    others = upstream_provider(*(upstream_model(f"m{n}") for n in range(3500)))
    routes = {
        "/a": {"groq": upstream_provider(upstream_model("brand-new")), "others": others},
        "/b": {"data": [router_model(f"anthropic/m{n}") for n in range(250)]},
    }
    with json_server(routes) as (url, _):
        window = pi(env={"PI_OFFLINE": "", "PI_MODELS_DEV_URL": f"{url}/a", "PI_OPENROUTER_MODELS_URL": f"{url}/b"})
        window.send("/model brand-new").asks("Nothing matches").type(ctrl("r"))
        window.asks("groq/brand-new").shows("251 new")
    assert b"Refreshing the catalog" in window.received


def test_thinking_levels_and_the_models_to_cycle_through(pi, provider, settings):
    window = pi().type(SHIFT_TAB).shows("· high").send("/thinking low").shows("· low")
    window.send("/thinking max").shows("are off, minimal").send("/thinking").asks("→ low").type(DOWN, ctrl("s"))
    window.shows("medium, saved as the default").send("/scoped-models").asks("cycle through")
    first, second = (provider.model(api).ref for api in ("anthropic-messages", "openai-completions"))
    window.type(second, ENTER, ctrl("u"), first, ENTER, ALT_UP).asks(f"[1] {first}").type(ctrl("s")).holds("")
    assert settings() == {"defaultThinkingLevel": "medium", "enabledModels": [first, second]}
    window.type(ctrl("p")).shows(f"{first} · medium").type(ctrl("p")).shows(f"{second} · medium")


def test_the_first_start_leads_to_a_login_that_never_shows_the_key(window, agent_dir, settings):
    shown = window(*PI, columns=44).asks("Pi needs a model").shows("ANTHROPIC_API_KEY")
    assert "…" not in shown.editor
    shown.type(ENTER).asks("Log in to")
    shown.type("groq", ENTER).asks("API key for groq").type(pasted("gsk-secret\n")).asks("› ••••••••••").type(ENTER)
    shown.shows("Saved the credential", "Model: groq/", "% of ")
    assert json.loads((agent_dir / "auth.json").read_text())["groq"]["key"] == "gsk-secret"
    assert b"secret" not in shown.received and settings()["defaultProvider"] == "groq"
    shown.send("/login cerebras").asks("API key for cerebras").type(ESCAPE).shows("nothing was saved")
    shown.send("/logout").asks("→ groq").type(ENTER).shows("Logged out of groq")
    assert json.loads((agent_dir / "auth.json").read_text()) == {} and "✗" not in shown.text


def test_the_first_start_can_name_a_local_server(window, agent_dir, local_server):
    shown = window(*PI)

    def name_server(address):
        shown.asks("Pi needs a model").type(DOWN, ENTER).asks("Which kind").send("vllm").asks("Its address")
        shown.type(ctrl("u")).send(address)

    name_server(f"{local_server}/wrong")
    shown.shows("Cannot list the models of vllm")
    assert not (agent_dir / "models.json").exists()
    name_server(local_server)
    shown.asks("tiny  8k context").type(ENTER).shows("0% of 8k vllm/tiny")
    window(*PI).shows("% of 8k vllm/tiny")


def test_the_first_start_can_play_the_demo_and_a_prompt_waits_for_a_model(window):
    shown = window(*PI, "keep me").asks("Pi needs a model").type(DOWN, DOWN, ENTER).shows("with a key of your own")
    shown.until(lambda: "Pi needs a model" in shown.text.partition("a key of your own")[2])
    shown.type(ESCAPE).holds("keep me").shows("No model yet: /login")


def test_an_account_sign_in_shows_its_link_unbroken(pi, agent_dir, local_server):
    urls = {"deviceUrl": f"http://{local_server}/device", "tokenUrl": f"http://{local_server}/token"}
    (agent_dir / "logins.json").write_text(json.dumps({"groq": {"clientId": "c", **urls}}))
    window = pi().send("/login groq").asks("Sign in with an account").type(ENTER)
    window.shows("enter the code ABCD", "Saved the credential for groq.").holds("")
    assert LINK.encode() in window.received and LINK in window.text.replace("\n", "")
    assert b"account-secret" not in window.received and "account-secret" in (agent_dir / "auth.json").read_text()
