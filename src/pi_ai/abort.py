"""Abort, as distinct from cancellation.

An abort interrupts whatever is being awaited and then lets the work finish in good order. A caller's own
`CancelledError` is never mistaken for one. `asyncio.timeout` already keeps those two apart, so an abort is a time-out
that is brought forward to now.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

_T = TypeVar("_T")


class Aborted(Exception):
    """Raised by `Abort.guard` in place of the result."""


class Abort:
    def __init__(self) -> None:
        self.requested = False
        self._scopes: set[asyncio.Timeout] = set()
        self._followers: list[Callable[[], None]] = []

    def request(self) -> None:
        """Interrupt everything under `guard`, now and later. Call it on the event loop's thread."""
        self.requested = True
        for scope in self._scopes:
            if not scope.expired():
                scope.reschedule(0)
        for follower in self._followers:
            follower()

    @contextmanager
    def passed_to(self, follower: Callable[[], None]) -> Iterator[None]:
        """While this is open, an abort also calls `follower`: for work that has its own way to stop."""
        if self.requested:
            follower()
        self._followers.append(follower)
        try:
            yield
        finally:
            self._followers.remove(follower)

    async def guard(self, work: Awaitable[_T], timeout_s: float | None = None) -> _T:
        """Await `work`. Raises `Aborted`, or `TimeoutError` after `timeout_s`, once `work` has cleaned up."""
        if self.requested:
            if asyncio.iscoroutine(work):
                work.close()
            raise Aborted
        try:
            async with asyncio.timeout(timeout_s) as scope:
                self._scopes.add(scope)
                try:
                    return await work
                finally:
                    self._scopes.discard(scope)
        except TimeoutError:
            if self.requested:
                raise Aborted from None
            raise
