"""Messages events, or a whole message from a host that ignored `stream`."""

from collections.abc import Hashable
from typing import Any, ClassVar

from pydantic import ValidationError

from pi_ai.failure import Failure
from pi_ai.jsonio import JsonObject
from pi_ai.messages import StopReason
from pi_ai.model import Price
from pi_ai.wire.fields import billed, count, mapping, mappings, string
from pi_ai.wire.indexed import IndexedDecoder


class MessageDecoder(IndexedDecoder):
    stop_reasons: ClassVar[dict[str, StopReason]] = {
        **dict.fromkeys(["end_turn", "stop_sequence", "pause_turn", "compaction", "stop"], "stop"),
        **dict.fromkeys(["max_tokens", "model_context_window_exceeded", "length"], "length"),
        **dict.fromkeys(["tool_use", "tool_calls"], "toolUse"),
    }

    def event(self, event: JsonObject) -> None:
        kind = event.get("type")
        if kind == "content_block_delta":
            self._delta(self.key(event.get("index")), mapping(event.get("delta")))
        elif kind == "content_block_start":
            self._start(self.start(event.get("index")), mapping(event.get("content_block")))
        elif kind == "content_block_stop":
            self.close(self.key(event.get("index")))
        elif kind == "message_start":
            self._message(mapping(event.get("message")))
        elif kind == "message_delta":
            self._outcome(mapping(event.get("delta")), mapping(event.get("usage")))
        elif kind == "message_stop":
            self.end_marker()
        elif kind == "message":
            self._message(event)
        elif kind == "error":
            self.fail(event)

    def _message(self, message: JsonObject) -> None:
        self._answered_by(message.get("id"), message.get("model"))
        for block in mappings(message.get("content")):
            self._start("whole", block)
            self.close("whole")
        self._outcome(message, mapping(message.get("usage")))

    def _answered_by(self, response_id: Any, model: Any) -> None:
        """A fallback model is paid at its own prices."""
        self.identify(response_id, model)
        for entry in mappings(self.call.compat.allowed_fallback_models):
            if entry.get("model") == model:
                self.out.model = self.call.model.model_copy(update={"cost": _price(entry.get("cost"))})

    def _fall_back(self, model: Any) -> None:
        if self.out.blocks:  # The host would refuse a history that joins the two outputs with no boundary between them.
            message = f"The model declined in mid-reply, and {string(model)} took over. Such a reply cannot be kept."
            self.out.fail(Failure(kind="provider", message=message))
        else:
            self._answered_by(None, model)

    def _start(self, key: Hashable, block: JsonObject) -> None:
        kind = block.get("type")
        if kind == "text":
            self.out.text(key, block.get("text"))
        elif kind == "thinking":
            self.out.thinking(key, block.get("thinking"))
            self.sign_thinking(key, block.get("signature"))
        elif kind == "redacted_thinking":
            self.redact(key).signature = string(block.get("data"))
        elif kind == "tool_use":
            self.start_call(key, block.get("id"), block.get("name"), block.get("input"))
        elif kind == "fallback":
            self._fall_back(mapping(block.get("to")).get("model"))

    def _delta(self, key: Hashable, delta: JsonObject) -> None:
        if "text" in delta:
            self.out.text(key, delta["text"])
        if "partial_json" in delta:
            self.out.tool_arguments(key, delta["partial_json"])
        if "thinking" in delta:
            self.out.thinking(key, delta["thinking"])
        if "signature" in delta:
            self.sign_thinking(key, delta["signature"])

    def _outcome(self, outcome: JsonObject, usage: JsonObject) -> None:
        self.stop(outcome.get("stop_reason"), mapping(outcome.get("stop_details")).get("explanation"))
        names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        prompt = [count(usage.get(name)) for name in names]
        # No prompt is empty: a proxy that reports only zeros is filling in fields, and the earlier counts stand.
        fresh, read, written = prompt if any(prompt) else (None, None, None)
        self.out.count(
            input=fresh,
            output=count(usage.get("output_tokens")),
            cache_read=read,
            cache_write=written,
            cache_write_1h=count(mapping(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")) or None,
            reasoning=count(mapping(usage.get("output_tokens_details")).get("thinking_tokens")),
            billed_usd=billed(usage),
        )


def _price(cost: Any) -> Price | None:
    """A price that is missing or unreadable is unknown, which is no reason to lose the reply."""
    try:
        return Price.model_validate(cost)
    except ValidationError:
        return None
