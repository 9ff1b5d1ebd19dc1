"""The keyword arguments of `stream` and `complete`, and the request that hooks see."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Literal, TypedDict

import msgspec

from pi_ai.jsonio import JsonObject
from pi_ai.model import ThinkingLevel


class Request(msgspec.Struct):
    """An HTTP request as a protocol built it. Credentials are added later, so it holds no secret."""

    url: str
    body: JsonObject
    headers: dict[str, str] = {}  # msgspec copies the default.


class Options(TypedDict, total=False):
    api_key: str | None
    """Else from `auth.json`, `models.json` or the provider's environment variable."""
    thinking: ThinkingLevel
    """Clamped to the levels that the model has. Default: `off`."""
    thinking_budgets: Mapping[str, int]
    """Tokens for each level, on models that take a budget."""
    foreign_thinking: Literal["text", "drop"]
    """What becomes of another model's thinking in the history. Default: `text`."""
    max_tokens: int
    """Clamped to the model's limit and to the room left in its window."""
    temperature: float
    tool_choice: str
    """`auto`, `none`, `required`, or the name of a tool."""
    output_schema: JsonObject
    """A JSON Schema that the reply's text must follow."""
    cache_retention: Literal["none", "short", "long"]
    """Default: `short`."""
    session_id: str
    """Keeps one conversation's requests on the same prompt cache."""
    headers: Mapping[str, str]
    max_retries: int
    """Further attempts after a transient failure, made only while no content has arrived. Default: 2."""
    max_retry_delay_s: float | None
    """A provider that asks for a longer wait is not retried. Default: 60."""
    idle_timeout_s: float | None
    """How long the server may stay silent. Default: 300."""
    on_request: Callable[[Request], Awaitable[Request | None] | Request | None]
    """Sees the request before it is sent, and may change it in place or return another."""
    on_response: Callable[[int, Mapping[str, str]], Awaitable[None] | None]
    """Sees the status and headers of each response."""
