"""Getting the upstream lists over HTTP. A variable can point each at a mirror."""

import asyncio
import os

import httpx

from pi_ai.errors import PiError

SOURCES = {
    "models.dev": ("PI_MODELS_DEV_URL", "https://models.dev/api.json"),
    "openrouter": ("PI_OPENROUTER_MODELS_URL", "https://openrouter.ai/api/v1/models"),
}
_MAX_BYTES = 64 << 20
_TIMEOUT_S = 60.0


async def fetch(http: httpx.AsyncClient, request: httpx.Request, timeout_s: float = _TIMEOUT_S) -> bytes:
    """The body of a successful reply, within a limit of time and size. Anything else raises a `PiError`."""
    where = request.url.copy_with(userinfo=b"", query=None)
    try:
        async with asyncio.timeout(timeout_s):
            reply = await http.send(request, stream=True)
            try:
                if not reply.is_success:
                    raise PiError(f"{where} answered with status {reply.status_code}.")
                body = bytearray()
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > _MAX_BYTES:
                        raise PiError(f"{where} sent more than the limit of {_MAX_BYTES >> 20} MB.")
                return bytes(body)
            finally:
                await reply.aclose()
    except TimeoutError:
        raise PiError(f"{where} did not answer within {timeout_s:g} seconds.") from None
    except httpx.HTTPError as error:
        raise PiError(f"Cannot reach {where}: {str(error).rstrip('.') or type(error).__name__}.") from None


async def download(name: str, http: httpx.AsyncClient) -> bytes:
    variable, usual = SOURCES[name]
    try:
        request = http.build_request("GET", os.environ.get(variable) or usual)
    except httpx.InvalidURL:
        raise PiError(f"{variable} is not a URL.") from None
    return await fetch(http, request)
