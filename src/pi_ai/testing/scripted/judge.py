"""Reads a request and says why the real provider would refuse it. Remembers the signatures that it has issued."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

from pi_ai.errors import PiError
from pi_ai.testing.scripted.dialects import DIALECTS
from pi_ai.testing.scripted.received import Received
from pi_ai.testing.scripted.rules import PLACEHOLDER_SIGNATURE


class UnreadableRequestError(PiError):
    """The request is not one of its protocol at all."""


def read_request(path: str, headers: dict[str, str], content: bytes) -> Received:
    """`path` is `/<api>/<provider>`, followed by the protocol's own path."""
    address = re.fullmatch(r"/([^/]+)/([^/]+)((/[^?]*).*)", path)
    dialect = address and DIALECTS.get(address[1])
    route = address and dialect and re.fullmatch(dialect.path, address[4])
    if not (address and dialect and route):
        raise UnreadableRequestError(f"Nothing is served at {path}")
    try:
        body = json.loads(content)
        model = unquote(route.groupdict().get("model") or "") or body["model"]
        reading = dialect.read(body)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreadableRequestError(f"The body is not a request of {address[1]}: {error!r}") from error
    return Received(address[1], address[2], model, address[3], headers, body, reading.turns, reading.tools)


def broken_rules(request: Received, *, soft_rules: bool) -> list[str]:
    return [rule.answer for rule in DIALECTS[request.api].rules if rule.refuses(request, soft_rules=soft_rules)]


class Notary:
    """Issues signatures, and knows a forged, altered or misdirected one when it comes back."""

    def __init__(self) -> None:
        self._serials = itertools.count()
        self.issued: dict[str, tuple[tuple[str, str, str], str | None]] = {}

    def sign(self, request: Received, thinking: str | None) -> str:
        signature = hashlib.sha256(b"%d" % next(self._serials)).hexdigest()  # 64 hex digits are also valid base64.
        self.issued[signature] = (request.api, request.provider, request.model), thinking
        return signature

    def objections(self, request: Received) -> Iterator[str]:
        for part in (part for turn in request.turns for part in turn.parts):
            if part.signature in ("", PLACEHOLDER_SIGNATURE):
                continue
            holder, thinking = self.issued.get(part.signature, (None, None))
            if holder != (request.api, request.provider, request.model):
                yield "Invalid signature: it was not issued to this model"
            elif thinking not in (None, part.text):
                yield "Invalid signature: the thinking was modified"
