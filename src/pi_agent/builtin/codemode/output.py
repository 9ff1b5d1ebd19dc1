"""What a script prints, and the result that the model gets of it."""

from collections.abc import Callable

from pi_agent.builtin.content import MAX_IMAGES, file_note, head_and_tail, image_blocks
from pi_agent.extensions import ExtensionContext, ToolError, ToolResult
from pi_agent.text import printable
from pi_ai.jsonio import JsonObject
from pi_ai.messages import TextContent, UserBlock

_MAX_CHARS = 1 << 24
_MAX_ITEMS = 100_000
_PROGRESS_CHARS = 2000
_ERROR_BYTES = 8 << 10
_BYTES_PER_TOKEN = 4


class Output:
    def __init__(self, report: Callable[[ToolResult], None]) -> None:
        self._report = report
        self._items: list[JsonObject] = []
        self._chars = 0
        self._progress = ""

    def add(self, item: JsonObject) -> None:
        """A `text`, `console` or `image` message from the script. Raises `ToolError` past a limit."""
        self._chars += len(item.get("text") or item.get("data", ""))
        if self._chars > _MAX_CHARS or len(self._items) == _MAX_ITEMS:
            limits = f"{_MAX_CHARS} characters or {_MAX_ITEMS} items"
            raise ToolError(f"The script's output passed {limits}. Print less, or write it to a file with a tool.")
        if item["type"] == "image" and len(self._of("image")) == MAX_IMAGES:
            raise ToolError(f"A script may show {MAX_IMAGES} images.")
        self._items.append(item)
        if item.get("text"):
            self._progress = f"{self._progress}{item['text']}\n"[-_PROGRESS_CHARS:]
            self._report(ToolResult.of(printable(self._progress)))

    async def result(self, failure: str | None, seconds: float, max_tokens: int, ctx: ExtensionContext) -> ToolResult:
        parts = [
            f"Script {'completed' if failure is None else 'failed'} after {seconds:.1f} s.",
            head_and_tail(self._text(), max_tokens * _BYTES_PER_TOKEN, "codemode"),
            "" if failure is None else f"Script error:\n{head_and_tail(failure, _ERROR_BYTES, 'codemode')}",
        ]
        content: list[UserBlock] = [TextContent(text=printable("\n".join(filter(None, parts))))]
        for item in self._of("image"):
            content.append(TextContent(text=file_note(item["data"], item["mimeType"], "codemode")))
            content += await image_blocks(item["data"], ctx)
        return ToolResult(content, is_error=failure is not None)

    def _text(self) -> str:
        texts, logs = ([item["text"] for item in self._of(kind)] for kind in ("text", "console"))
        if len(texts) > 1:
            texts = [f"==> text {number}/{len(texts)} <==\n{text}" for number, text in enumerate(texts, 1)]
        return "\n".join([*texts, "<console_output>", *logs, "</console_output>"] if logs else texts)

    def _of(self, kind: str) -> list[JsonObject]:
        return [item for item in self._items if item["type"] == kind]
