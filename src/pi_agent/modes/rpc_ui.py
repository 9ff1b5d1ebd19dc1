"""Extension dialogs over RPC: a request on stdout, and for a question an answer on stdin."""

import asyncio
import itertools
from collections.abc import Callable, Sequence

from pi_agent.extensions.ui import UI, Level, Placement
from pi_ai.jsonio import JsonObject


class RpcUI(UI):
    interactive = True

    def __init__(self, write: Callable[[JsonObject], None]) -> None:
        self._write = write
        self._ids = itertools.count(1)
        self._open: dict[str, asyncio.Future[JsonObject]] = {}
        self._statuses: set[str] = set()
        self._widgets: set[str] = set()

    def answer(self, response: JsonObject) -> None:
        if (question := self._open.get(str(response.get("id")))) and not question.done():
            question.set_result({} if response.get("cancelled") else response)

    def hang_up(self) -> None:
        """The client has gone. Open questions are dismissed, and later ones are not asked."""
        self.interactive = False
        for request_id in self._open:
            self.answer({"id": request_id, "cancelled": True})

    async def confirm(self, title: str, message: str = "", *, default: bool = False) -> bool:
        if not self.interactive:
            return default
        return (await self._ask("confirm", title=title, message=message)).get("confirmed") is True

    async def select(self, title: str, options: Sequence[str]) -> str | None:
        chosen = await self._ask_for_text("select", title=title, options=list(options))
        return chosen if chosen in options else None

    async def input(self, title: str, placeholder: str = "") -> str | None:
        return await self._ask_for_text("input", title=title, placeholder=placeholder)

    async def editor(self, title: str, prefill: str = "") -> str | None:
        return await self._ask_for_text("editor", title=title, prefill=prefill)

    def notify(self, message: str, level: Level = "info") -> None:
        self._request("notify", message=message, notifyType=level)

    def set_status(self, key: str, text: str | None) -> None:
        self._statuses.add(key)
        self._request("setStatus", statusKey=key, statusText=text)

    def set_widget(self, key: str, lines: Sequence[str] | None, placement: Placement = "aboveEditor") -> None:
        self._widgets.add(key)
        self._request("setWidget", widgetKey=key, widgetLines=lines, widgetPlacement=placement)

    def set_title(self, title: str) -> None:
        self._request("setTitle", title=title)

    def set_editor_text(self, text: str) -> None:
        self._request("set_editor_text", text=text)

    def clear(self) -> None:
        while self._statuses:
            self._request("setStatus", statusKey=self._statuses.pop())
        while self._widgets:
            self._request("setWidget", widgetKey=self._widgets.pop())

    def _request(self, method: str, **fields: object) -> str:
        request_id = f"ui-{next(self._ids)}"
        given = {name: value for name, value in fields.items() if value is not None}
        self._write({"type": "extension_ui_request", "id": request_id, "method": method, **given})
        return request_id

    async def _ask(self, method: str, **fields: object) -> JsonObject:
        if not self.interactive:
            return {}
        request_id = self._request(method, **fields)
        self._open[request_id] = asyncio.get_running_loop().create_future()
        try:
            return await self._open[request_id]
        finally:
            del self._open[request_id]

    async def _ask_for_text(self, method: str, **fields: object) -> str | None:
        value = (await self._ask(method, **fields)).get("value")
        return value if isinstance(value, str) else None
