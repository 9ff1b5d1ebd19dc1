"""What to do about a failed reply. A pure decision: the runtime carries it out."""

import msgspec

from pi_agent.resources.settings import RetrySettings
from pi_ai.backoff import retry_delay_s
from pi_ai.failure import Failure
from pi_ai.messages import AssistantMessage
from pi_ai.model import Model

COST_CAP = "max_cost"
"""The code of the failure that the user's own cap causes. Nothing gets round it."""


class Retry(msgspec.Struct, frozen=True):
    attempt: int
    delay_s: float


class Compact(msgspec.Struct, frozen=True):
    pass


class FallBack(msgspec.Struct, frozen=True):
    model: Model


Action = Retry | Compact | FallBack | None
"""`None` means settle."""


def ran_out_of_room(reply: AssistantMessage, model: Model) -> bool:
    """Whether it was the context window, and not the model's limit on output, that cut off a final answer."""
    return reply.stop_reason == "length" and not reply.tool_calls and 0 < reply.usage.output < model.max_tokens


def decide(
    failure: Failure, retry: RetrySettings, *, retries: int, may_compact: bool, fallback: Model | None
) -> Action:
    """`retries` have been made since the last good reply, and `fallback` is the next model that the user listed."""
    if failure.code == COST_CAP:
        return None
    if failure.kind == "overflow":
        return Compact() if may_compact else None
    if retry.enabled and retries < retry.max_retries:
        longest_s = retry.max_agent_delay_ms / 1000 or None
        delay_s = retry_delay_s(failure, retries + 1, base_s=retry.base_delay_ms / 1000, max_s=longest_s)
        if delay_s is not None:
            return Retry(retries + 1, delay_s)
    if fallback and (failure.transient or failure.kind == "quota"):
        return FallBack(fallback)
    return None
