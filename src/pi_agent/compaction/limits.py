"""How full the context is, and how full it may get."""

from collections.abc import Iterable
from typing import Self

import msgspec

from pi_agent.resources.settings import KEEP_RECENT_TOKENS, RESERVE_TOKENS
from pi_agent.session import View
from pi_agent.session.messages import AgentMessage, to_llm
from pi_ai.tokens import estimate_tokens


class Limits(msgspec.Struct, frozen=True):
    window_tokens: int
    reserve_tokens: int
    """Compaction starts when less than this is free."""
    keep_recent_tokens: int

    @classmethod
    def for_window(
        cls, window: int, reserve_tokens: int = RESERVE_TOKENS, keep_recent_tokens: int = KEEP_RECENT_TOKENS
    ) -> Self:
        """The settings, scaled down to suit a small window.

        A reserve other than the default is how users ask for early compaction, so it holds wherever it is possible.
        """
        if reserve_tokens == RESERVE_TOKENS or reserve_tokens >= window:
            reserve_tokens = min(reserve_tokens, window // 4)
        return cls(window, reserve_tokens, min(keep_recent_tokens, (window - reserve_tokens) // 3))


def estimate(messages: Iterable[AgentMessage]) -> int:
    """The tokens of what is sent for these messages, which leaves out failed replies."""
    return sum(estimate_tokens(m) for m in to_llm(messages) if not (m.role == "assistant" and m.failed))


def context_tokens(view: View) -> int:
    """The provider's last count that still holds, plus an estimate of what came after it."""
    if view.measured is None:
        return estimate(view.messages)
    reply, *later = view.messages[view.measured :]
    assert reply.role == "assistant"
    usage = reply.usage
    return usage.input + usage.cache_read + usage.cache_write + usage.output + estimate(later)


def should_compact(view: View, limits: Limits, incoming: Iterable[AgentMessage] = ()) -> bool:
    return context_tokens(view) + estimate(incoming) > limits.window_tokens - limits.reserve_tokens
