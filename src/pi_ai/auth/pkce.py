"""Sign-in in the browser: an authorization code with PKCE (RFC 7636), returned to a loopback port or pasted."""

import asyncio
import base64
import hashlib
import secrets
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pi_ai import userfiles
from pi_ai.auth import claims, oauth
from pi_ai.auth.access import Private, auth_error
from pi_ai.auth.logins import Login
from pi_ai.auth.prompts import Prompts
from pi_ai.auth.store import StoredLogin

_Query = dict[str, str]


class _Key(Private, frozen=True):
    key: str


class _Callback:
    """The way back from the browser. Only an address that bears this attempt's `state` counts."""

    def __init__(self, redirect_uri: str) -> None:
        self.state = secrets.token_urlsafe(24)
        self.uri = redirect_uri.replace("{state}", self.state)
        self._arrived: asyncio.Future[_Query] = asyncio.get_running_loop().create_future()
        self._visitors: set[asyncio.StreamWriter] = set()

    @asynccontextmanager
    async def listening(self, prompts: Prompts) -> AsyncIterator[None]:
        port = urlsplit(self.uri.replace("{port}", "0")).port
        try:
            server = await asyncio.start_server(self._serve, "127.0.0.1", port)
        except OSError:
            # Whoever has the port would get the code too, but cannot use it without our verifier.
            prompts.notify(f"Port {port} is in use, so the browser cannot come back here by itself.")
            server = None
        self.uri = self.uri.replace("{port}", str(server.sockets[0].getsockname()[1] if server else port))
        try:
            yield
        finally:
            if server:
                server.close()
            for visitor in self._visitors:  # Browsers open spare connections and leave them idle.
                visitor.close()

    async def wait(self, prompts: Prompts) -> _Query:
        pasted = asyncio.create_task(self._pasted(prompts))
        try:
            await asyncio.wait([self._arrived, pasted], return_when=asyncio.FIRST_COMPLETED)
            return self._arrived.result() if self._arrived.done() else pasted.result()
        finally:
            pasted.cancel()
            await asyncio.gather(pasted, return_exceptions=True)

    async def _pasted(self, prompts: Prompts) -> _Query:
        while True:
            text = (await prompts.ask("If the browser cannot come back here, paste the address it ends on")).strip()
            if query := self._query(text):
                return query
            if "?" in text:
                prompts.notify("That address is not the end of this sign-in.")
            elif text:
                return {"code": text}

    def _query(self, address: str) -> _Query | None:
        path, _, rest = address.partition("?")
        query = dict(parse_qsl(rest.partition("#")[0]))
        ours = self.state in (query.get("state"), path.rpartition("/")[2])
        return query if ours and query.keys() & {"code", "error"} else None

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._visitors.add(writer)
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            _, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split(" ", 2)
            query = self._query(target)
            status, page = ("200 OK", "You can go back to pi.") if query else ("400 Bad Request", "Not this sign-in.")
            head = f"HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {len(page)}\r\nconnection: close"
            writer.write(f"{head}\r\n\r\n{page}".encode())
            if query and not self._arrived.done():
                self._arrived.set_result(query)
        self._visitors.discard(writer)
        writer.close()


async def sign_in(login: Login, prompts: Prompts, agent_dir: Path, registered_id: str | None) -> StoredLogin:
    """`registered_id` is the client that an earlier sign-in registered, which is used again."""
    verifier, nonce = secrets.token_urlsafe(48), secrets.token_urlsafe(24)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=").decode()
    client_id = registered_id or login.client_id
    params = {"code_challenge": challenge, "code_challenge_method": "S256"}
    for name, value in (login.authorize_params | ({} if registered_id else login.register_params or {})).items():
        params[name] = _host_id(agent_dir) if value == "{host_id}" else nonce if value == "{nonce}" else value

    callback = _Callback(login.redirect_uri)
    async with callback.listening(prompts):
        if login.issues == "key":
            params["callback_url"] = callback.uri
        else:
            params |= {"response_type": "code", "redirect_uri": callback.uri, "state": callback.state}
            params |= {name: value for name, value in (("client_id", client_id), ("scope", login.scope)) if value}
        prompts.show_link(f"{login.authorize_url}?{urlencode(params, quote_via=quote)}", None)
        query = await callback.wait(prompts)
    if "error" in query:
        raise auth_error(f"The sign-in was refused: {query.get('error_description', query['error'])[:300]}")

    if login.issues == "key":
        fields = {"code": query["code"], "code_verifier": verifier, "code_challenge_method": "S256"}
        return StoredLogin((await oauth.post(login.token_url, fields, as_json=True)).read(_Key).key, "", oauth.NEVER)
    if login.register_params is not None and not (client_id := registered_id or query.get("client_id")):
        raise auth_error("The sign-in brought no client id. Try again, and paste the whole address.")
    answer = await redeem(login, client_id, query["code"], verifier, callback.uri)
    stored = oauth.stored_login(answer, client_id)
    if "nonce" in params and claims.claim(str(answer.body.get("id_token")), "nonce") != nonce:
        raise auth_error("The ID token does not belong to this sign-in. Try again.")
    if login.required_scope and login.required_scope not in str(answer.body.get("scope", login.scope)).split():
        raise auth_error(f"The account did not grant {login.required_scope}, which calls to a model need.")
    return stored


async def redeem(login: Login, client_id: str | None, code: str, verifier: str, redirect_uri: str) -> oauth.Answer:
    return await oauth.grant(
        login, client_id, grant_type="authorization_code", code=code, code_verifier=verifier, redirect_uri=redirect_uri
    )


def _host_id(agent_dir: Path) -> str:
    """A random name for this installation, which the provider wants to be the same at each sign-in."""
    path = agent_dir / "host-id"
    if not (host_id := (userfiles.read_text(path) or "").strip()):
        host_id = uuid.uuid4().urn
        userfiles.write_atomically(path, host_id.encode())
    return host_id
