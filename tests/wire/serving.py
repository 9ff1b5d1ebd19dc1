"""Models built by hand, and canned responses served to them through the public API."""

import json
import struct
import zlib

import httpx

import pi_ai
from pi_ai.wire import BUILT_IN

APIS = sorted(BUILT_IN)
# Codex reads the account from the token, and every other protocol takes any key.
KEY = "e30.eyJodHRwczovL2FwaS5vcGVuYWkuY29tL2F1dGgiOnsiY2hhdGdwdF9hY2NvdW50X2lkIjoiYSJ9fQ.c2ln"


def model(api, id="m", **fields):
    defaults = {"provider": "acme", "base_url": "http://127.0.0.1:9", "reasoning": True, "input": ["text", "image"]}
    return pi_ai.Model(api=api, id=id, **defaults | fields)


def sse(*events):
    return b"".join(
        b"data: %b\n\n" % (e if isinstance(e, str) else json.dumps(e)).encode(errors="replace") for e in events
    )


def frame(name, payload, header=":event-type"):
    headers = bytes([len(header)]) + header.encode() + b"\x07" + struct.pack(">H", len(name)) + name.encode()
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


def client(body, *, status=200, headers=None, chunk_bytes=1 << 30):
    async def chunks():
        for start in range(0, len(body), chunk_bytes):
            yield body[start : start + chunk_bytes]

    transport = httpx.MockTransport(lambda request: httpx.Response(status, headers=headers, content=chunks()))
    return pi_ai.Client(http=httpx.AsyncClient(transport=transport), api_key=KEY, max_retries=0)


async def read(target, body, prompt="Hi", **response):
    """The message that a model, or any model of a protocol, makes of a response."""
    return await client(body, **response).complete(model(target) if isinstance(target, str) else target, prompt)
