"""`openai-responses`, and its two variants, which differ in the URL and a few fields."""

from urllib.parse import quote

from pi_ai.options import Request
from pi_ai.wire.call import Call
from pi_ai.wire.protocol import Protocol
from pi_ai.wire.responses.reply import ResponseDecoder
from pi_ai.wire.responses.request import build_request


def _azure_request(call: Call) -> Request:
    request = build_request(call)
    if "api-version=" not in request.url:
        request.url = call.url(f"/responses?api-version={quote(call.compat.api_version)}")
    return request


def _codex_request(call: Call) -> Request:
    request = build_request(call)
    request.url = call.url("/responses", version="/codex")
    request.headers |= {"originator": "pi-python", "openai-beta": "responses=experimental"}
    # The prompt stays in `input`, where it can be cached. This backend wants the field all the same.
    request.body["instructions"] = ""
    return request


PROTOCOL = Protocol(build_request, ResponseDecoder)
AZURE = Protocol(_azure_request, ResponseDecoder)
CODEX = Protocol(_codex_request, ResponseDecoder)
