"""The part of decoding shared by protocols whose events start, extend and stop numbered blocks."""

from collections.abc import Hashable
from typing import Any

from pi_ai.builder import Block, MessageBuilder
from pi_ai.wire.call import Call
from pi_ai.wire.fields import json_text, string
from pi_ai.wire.protocol import JsonDecoder


class IndexedDecoder(JsonDecoder):
    """An event with no index belongs to the latest block, and an index that starts again is a new block."""

    def __init__(self, call: Call, out: MessageBuilder) -> None:
        super().__init__(call, out)
        self._latest: Hashable = None
        self._arguments_at_start: dict[Hashable, Any] = {}

    def start(self, index: Hashable) -> Hashable:
        """The key for a block that starts now."""
        self.close(index)
        self._latest = index
        return index

    def key(self, index: Hashable) -> Hashable:
        """The key of the block that an event continues."""
        if index is not None and (self._latest is not None or None not in self.out.open):
            self._latest = index
        return self._latest

    def start_call(self, key: Hashable, call_id: Any, name: Any, arguments: Any = None) -> Block:
        """Arguments that come with the start are a stand-in if deltas follow, and the real ones if none do."""
        if arguments:
            self._arguments_at_start[key] = arguments
        return self.open_call(key, call_id, name)

    def close(self, key: Hashable) -> None:
        arguments = self._arguments_at_start.pop(key, None)
        if arguments and (block := self.out.open.get(key)) and not block.pieces:
            self.out.tool_arguments(key, json_text(arguments))
        self.out.close(key)

    def sign_thinking(self, key: Hashable, piece: Any) -> None:
        if piece := string(piece):
            block = self.out.open_thinking(key)
            block.signature = (block.signature or "") + piece

    def redact(self, key: Hashable) -> Block:
        """The block for thinking that the provider has encrypted."""
        block = self.out.open_thinking(key)
        block.redacted = True
        if not block.pieces:
            self.out.thinking(key, "[Reasoning redacted]")
        return block

    def end(self) -> None:
        if self.out.stop_reason not in ("pending", "error"):
            for key in list(self._arguments_at_start):
                self.close(key)
        super().end()
