"""`google-generative-ai` and `google-vertex`: the same bodies at two URLs."""

import re
from urllib.parse import quote, urlsplit

from pi_ai.options import Request
from pi_ai.wire.call import Call
from pi_ai.wire.generate_content.reply import CandidateDecoder
from pi_ai.wire.generate_content.request import build_body
from pi_ai.wire.headers import conversation_headers
from pi_ai.wire.protocol import Protocol


def _request(call: Call, collection: str) -> Request:
    name = quote(call.model_id.removeprefix("models/"), safe="/@")
    url = call.url(f"{collection}/{name}:streamGenerateContent?alt=sse")
    return Request(url, build_body(call), conversation_headers(call))


def _vertex_request(call: Call) -> Request:
    versioned = re.search(r"/v\d+(beta\d*)?(/|$)", urlsplit(call.model.base_url).path)
    return _request(call, f"{'' if versioned else '/v1'}/publishers/google/models")


PROTOCOL = Protocol(lambda call: _request(call, "/models"), CandidateDecoder)
VERTEX = Protocol(_vertex_request, CandidateDecoder)
