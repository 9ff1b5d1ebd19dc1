"""Running totals over every entry of a session, on all of its branches."""

import math

import msgspec

from pi_agent.session.head import Head, UsageHead
from pi_ai.jsonio import JsonObject

_BILLED_TYPES = frozenset({"usage", "compaction", "branch_summary"})


class Stats(msgspec.Struct):
    user_messages: int = 0
    assistant_messages: int = 0
    tool_calls: int = 0
    tool_results: int = 0
    total_messages: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float = 0
    """Of replies, tools that called a model, summaries and `usage` entries."""
    cost_unknown: bool = False
    """Whether `cost_usd` leaves out calls to a model with no known price."""

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens

    def count(self, head: Head) -> None:
        if head.type == "message" and (message := head.message):
            self.total_messages += 1
            if message.role == "user":
                self.user_messages += 1
            elif message.role == "toolResult":
                self.tool_results += 1
            elif message.role == "assistant":
                self.assistant_messages += 1
                if isinstance(message.content, list):
                    self.tool_calls += [block.type for block in message.content].count("toolCall")
            if message.usage:
                self._spend(message.usage)
        elif head.usage and head.type in _BILLED_TYPES:
            self._spend(head.usage)

    def _spend(self, usage: UsageHead) -> None:
        self.input_tokens += usage.input
        self.output_tokens += usage.output
        self.cache_read_tokens += usage.cache_read
        self.cache_write_tokens += usage.cache_write
        if usage.cost:
            if not math.isfinite(usage.cost.total) or (usage.cost.unknown and (usage.input or usage.output)):
                self.cost_unknown = True  # A NaN in the total would pass every cap on spending.
            else:
                self.cost_usd += usage.cost.total

    def to_json(self) -> JsonObject:
        """The totals as RPC's `get_session_stats` gives them."""
        return {
            "userMessages": self.user_messages,
            "assistantMessages": self.assistant_messages,
            "toolCalls": self.tool_calls,
            "toolResults": self.tool_results,
            "totalMessages": self.total_messages,
            "tokens": {
                "input": self.input_tokens,
                "output": self.output_tokens,
                "cacheRead": self.cache_read_tokens,
                "cacheWrite": self.cache_write_tokens,
                "total": self.total_tokens,
            },
            "cost": self.cost_usd,
        }
