"""The messages that wait for a run to take them."""

from collections.abc import Callable
from typing import Literal

from pi_ai.record import Record

QueueMode = Literal["one-at-a-time", "all"]


class Queue:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.messages: list[Record] = []
        self.mode: QueueMode = "one-at-a-time"
        self._changed = changed

    def put(self, message: Record) -> None:
        self.messages.append(message)
        self._changed()

    def take(self) -> list[Record]:
        """The messages for one turn."""
        return self._take(1 if self.mode == "one-at-a-time" else len(self.messages))

    def clear(self) -> list[Record]:
        return self._take(len(self.messages))

    def _take(self, count: int) -> list[Record]:
        taken, self.messages = self.messages[:count], self.messages[count:]
        if taken:
            self._changed()
        return taken


class Inbox:
    def __init__(self, changed: Callable[[], None] = lambda: None) -> None:
        self.steering = Queue(changed)
        """Delivered once the current turn's results are in."""
        self.follow_up = Queue(changed)
        """Delivered when the run would otherwise end."""

    def __len__(self) -> int:
        return len(self.steering.messages) + len(self.follow_up.messages)

    def take(self) -> list[Record]:
        """What a new run would open with."""
        return self.steering.take() or self.follow_up.take()
