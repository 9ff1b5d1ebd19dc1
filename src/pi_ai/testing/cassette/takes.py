"""One call on its way into a cassette, and on its way out again."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar, cast

import httpx
import msgspec

from pi_ai import jsonio
from pi_ai.abort import Aborted
from pi_ai.builder import MessageBuilder
from pi_ai.failure import Failure, FailureError
from pi_ai.jsonio import JsonObject
from pi_ai.loopback import is_loopback
from pi_ai.model import Model, ThinkingLevel
from pi_ai.testing.cassette import file
from pi_ai.testing.cassette.rewrite import split_events
from pi_ai.testing.cassette.scrub import VARIABLE_PREFIX, Scrubber
from pi_ai.transport import body_of

Forward = Callable[[httpx.Request], Awaitable[httpx.Response]]
_T = TypeVar("_T")
_ABORT_GRACE_S = 0.5
_MAX_ABORT_WAIT_S = 5.0


class Take(httpx.AsyncByteStream):
    """A call that is being recorded. It is the body that the caller reads, so the reply streams through live."""

    def __init__(self, request: httpx.Request, out: MessageBuilder) -> None:
        self.request, self.out = request, out
        self._response = httpx.Response(file.NO_RESPONSE)
        self._chunks: list[bytes] = []
        self._complete = False
        self._waited_s = 0.0

    async def start(self, forward: Forward) -> httpx.Response:
        self._response = await self._timed(forward(self.request))
        headers = httpx.Headers(self._response.headers)
        headers.pop("content-encoding", None)  # The body is stored as it reads, so it is decoded on the way through.
        return httpx.Response(self._response.status_code, headers=headers, stream=self, request=self.request)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = body_of(self._response)
        while (chunk := await self._timed(anext(chunks, None))) is not None:
            self._chunks.append(chunk)
            yield chunk
        self._complete = True

    async def aclose(self) -> None:
        await self._response.aclose()

    async def _timed(self, work: Awaitable[_T]) -> _T:
        started_s = time.monotonic()
        try:
            return await work
        finally:
            self._waited_s = time.monotonic() - started_s

    def teach(self, scrubber: Scrubber) -> None:
        scrubber.learn_headers(self._response.headers)
        if not self._response.is_success:
            scrubber.learn_error(b"".join(self._chunks))

    def interaction(self, scrubber: Scrubber) -> file.Interaction:
        request, response = self.request, self._response
        sent = msgspec.json.format(jsonio.dumps(scrubber.hide.json(jsonio.loads(request.content))), indent=1)
        return file.Interaction(
            file.Request(request.method, scrubber.url(request.url), scrubber.headers(request.headers), sent.decode()),
            file.Response(
                file.Status(response.status_code, httpx.codes.get_reason_phrase(response.status_code)),
                scrubber.headers(response.headers),
                file.Body(file.as_stored(scrubber.hide.body(b"".join(self._chunks)))),
                self._interruption(scrubber),
            ),
            scrubber.hide.text(self.out.model.ref),
            cast(ThinkingLevel | None, self.out.message().thinking_level),
            cut_off=self.out.stop_reason == "length",
        )

    def host(self, scrubber: Scrubber) -> str:
        return "a local server" if is_loopback(self.request.url.host) else scrubber.url(self.request.url).split("/")[2]

    def model(self, scrubber: Scrubber) -> JsonObject:
        """Only the fields that shape a request. Headers, and fields that we do not know, may hold a key."""
        model, fields = self.out.model, Model.model_fields.keys() - {"headers"}
        record: JsonObject = scrubber.hide.json(model.model_dump(by_alias=True, exclude_none=True, include=fields))
        return record | {"baseUrl": scrubber.url(httpx.URL(model.base_url))}

    def _interruption(self, scrubber: Scrubber) -> file.Interruption | None:
        """The builder knows what the body cannot: whether its reader left on an abort, a time-out or the last event."""
        if self._complete:
            return None
        if self.out.failure:
            return file.Interruption(scrubber.hide.json(self.out.failure.to_json()))
        if self.out.stop_reason in ("aborted", "pending"):
            return file.Interruption(after_s=round(self._waited_s, 1))
        return None


class _Playback(httpx.AsyncByteStream):
    def __init__(self, body: bytes, interruption: file.Interruption | None) -> None:
        self._body, self._interruption = body, interruption

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for event in split_events(self._body):
            yield event
        await _interrupt(self._interruption)


async def play(recorded: file.Response, request: httpx.Request, scrubber: Scrubber) -> httpx.Response:
    await asyncio.sleep(0)  # A real call lets other tasks run, and the order of their work may depend on it.
    if recorded.status.code == file.NO_RESPONSE:
        await _interrupt(recorded.interruption)
    body = file.as_bytes(recorded.body.string)
    if VARIABLE_PREFIX.encode() in body:
        body = scrubber.fill.body(body)
    headers = [(name.encode(), value.encode()) for name, values in recorded.headers.items() for value in values]
    stream = _Playback(body, recorded.interruption)
    return httpx.Response(recorded.status.code, headers=headers, stream=stream, request=request)


async def _interrupt(interruption: file.Interruption | None) -> None:
    if interruption is None:
        return
    if interruption.failure:
        raise FailureError(Failure.model_validate(interruption.failure))
    # Stay silent as the server did, so that the caller's own timer can fire. A key press does not come again.
    await asyncio.sleep(min(interruption.after_s, _MAX_ABORT_WAIT_S) + _ABORT_GRACE_S)
    raise Aborted
