"""Sign-in by device code (RFC 8628): the user enters a short code in any browser while we poll."""

import asyncio
from asyncio import sleep

from pi_ai.auth import oauth, pkce
from pi_ai.auth.access import Private, auth_error
from pi_ai.auth.logins import DeviceRelay, Login
from pi_ai.auth.prompts import Prompts
from pi_ai.auth.store import StoredLogin

_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_SLOW_DOWN_S = 5


class _Started(Private, frozen=True, kw_only=True):
    user_code: str
    interval: float = 5
    expires_in: float = 900


class _DeviceCode(_Started, frozen=True):
    device_code: str
    verification_uri: str


class _RelayCode(_Started, frozen=True):
    device_auth_id: str


class _Relayed(Private, frozen=True):
    authorization_code: str
    code_verifier: str


async def sign_in(login: Login, device_url: str, prompts: Prompts) -> StoredLogin:
    try:
        if login.device_relay:
            answer = await _relayed(login, device_url, login.device_relay, prompts)
        else:
            answer = await _standard(login, device_url, prompts)
    except TimeoutError:
        raise auth_error("The code expired before it was entered. Try again.") from None
    return oauth.stored_login(answer, login.client_id)


async def _standard(login: Login, device_url: str, prompts: Prompts) -> oauth.Answer:
    started = (await oauth.post(device_url, {"client_id": login.client_id, "scope": login.scope})).read(_DeviceCode)
    prompts.show_link(started.verification_uri, started.user_code)
    interval_s = max(started.interval, 1)
    async with asyncio.timeout(started.expires_in):
        while True:
            await sleep(interval_s)
            answer = await oauth.grant(login, login.client_id, grant_type=_GRANT, device_code=started.device_code)
            if answer.body.get("error") == "slow_down":
                interval_s += _SLOW_DOWN_S
            elif answer.body.get("error") != "authorization_pending":
                return answer


async def _relayed(login: Login, device_url: str, relay: DeviceRelay, prompts: Prompts) -> oauth.Answer:
    started = (await oauth.post(device_url, {"client_id": login.client_id}, as_json=True)).read(_RelayCode)
    prompts.show_link(relay.page_url, started.user_code)
    fields = {"device_auth_id": started.device_auth_id, "user_code": started.user_code}
    async with asyncio.timeout(started.expires_in):
        while (answer := await oauth.post(relay.poll_url, fields, as_json=True)).status in (403, 404):  # Not yet.
            await sleep(max(started.interval, 1))
    code = answer.read(_Relayed)
    return await pkce.redeem(login, login.client_id, code.authorization_code, code.code_verifier, relay.redirect_uri)
