"""A reply as its consumer holds it: something to iterate over, abort, and ask for the message so far."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Self

from pi_ai.driver import Driver
from pi_ai.events import StreamEvent
from pi_ai.messages import AssistantMessage, Usage


class Reply:
    """The events of one call. Nothing is sent until iteration starts.

    Leaving `async with` releases the connection there and then. Without it, `break` releases it on the event loop's
    next turn.
    """

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._events: AsyncGenerator[StreamEvent] | None = None
        self._iterated = False

    @property
    def message(self) -> AssistantMessage:
        """The message so far, with tool arguments parsed as far as they go. Built each time it is asked for."""
        return self._driver.message

    @property
    def usage(self) -> Usage:
        """The usage so far. Cheap enough to read at every event."""
        return self._driver.out.usage

    def abort(self) -> None:
        """Stop now, even if the server is silent. The last event is an `Error` whose reason is `aborted`."""
        self._driver.abort.request()

    async def result(self) -> AssistantMessage:
        """Read whatever events are left, and give the final message."""
        async with self:
            async for _ in self:
                pass
        return self.message

    async def aclose(self) -> None:
        if self._events:
            await self._events.aclose()

    def __aiter__(self) -> AsyncIterator[StreamEvent]:
        # Outside `async with` only the loop holds the generator, so that `break` drops it and asyncio closes it.
        return self._events or self._start()

    async def __anext__(self) -> StreamEvent:
        self._events = self._events or self._start()
        return await anext(self._events)

    async def __aenter__(self) -> Self:
        self._events = self._events or self._start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _start(self) -> AsyncGenerator[StreamEvent]:
        iterated, self._iterated = self._iterated, True
        return _no_events() if iterated else self._driver.events()


async def _no_events() -> AsyncGenerator[StreamEvent]:
    for event in list[StreamEvent]():
        yield event
