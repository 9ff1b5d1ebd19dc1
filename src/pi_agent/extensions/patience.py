"""How long a handler may take: as long as it likes, since it may be asking the user, until the user wants to stop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from pi_ai.abort import Abort
from pi_ai.errors import PiError

GRACE_S = 1.0
"""For each handler, once the run is aborted or the runtime is stopping."""
CLEAN_UP_S = 5.0
"""For a `session_shutdown` handler, and for an extension's tasks once they are cancelled."""


class Patience:
    def __init__(self, current_abort: Callable[[], Abort]) -> None:
        self._current_abort = current_abort
        self._stopping = Abort()

    @contextmanager
    def hurrying(self) -> Iterator[None]:
        """While this is open, a handler that keeps the runtime from stopping is cancelled after a moment."""
        self._stopping.request()
        try:
            yield
        finally:
            self._stopping = Abort()

    async def wait_for(self, handling: Awaitable[object], limit_s: float | None) -> object:
        """Raises a `PiError`, with the traceback of where it was waiting, if the handler had to be cancelled."""
        task, started = asyncio.current_task(), False

        def hurry() -> None:
            asked_by_handler = started and asyncio.current_task() is task  # As when it opens another session.
            if scope.when() is None and not asked_by_handler:
                scope.reschedule(asyncio.get_running_loop().time() + GRACE_S)

        try:
            async with asyncio.timeout(limit_s) as scope:
                with self._current_abort().passed_to(hurry), self._stopping.passed_to(hurry):
                    started = True
                    return await handling
        except TimeoutError as error:
            if not (scope.expired() and error.__cause__):
                raise
            cancelled = PiError("The handler was still waiting when it was time to stop, so it was cancelled.")
            raise cancelled.with_traceback(error.__cause__.__traceback__) from None
