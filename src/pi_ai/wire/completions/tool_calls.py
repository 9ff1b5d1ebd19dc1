"""Tells which call a streamed fragment belongs to.

The specification says by `index`. Real hosts leave it out or always send 0, and leave out, repeat or change the id.
"""

from typing import Any

from pi_ai.builder import Block, parse_arguments
from pi_ai.jsonio import JsonObject
from pi_ai.wire.fields import json_text, mapping, string
from pi_ai.wire.protocol import JsonDecoder


class _Call:
    """A call as the host names it. Its builder key is the object itself."""

    def __init__(self, decoder: JsonDecoder, call_id: str, name: str) -> None:
        self.id, self.name = call_id, name
        self.block: Block = decoder.open_call(self, call_id, name)

    @property
    def has_whole_arguments(self) -> bool:
        pieces = self.block.pieces
        return bool(pieces) and pieces[-1].rstrip().endswith("}") and parse_arguments("".join(pieces))[1] is None


class ToolCalls:
    def __init__(self, decoder: JsonDecoder) -> None:
        self._decoder = decoder
        self._by_index: dict[Any, _Call] = {}
        self._by_id: dict[str, _Call] = {}
        self._last: _Call | None = None

    def read(self, fragment: JsonObject, follows_another: bool = False) -> None:
        """`follows_another` is for a fragment that is not the first of its chunk."""
        function = mapping(fragment.get("function"))
        index, call_id, name = fragment.get("index"), string(fragment.get("id")), string(function.get("name"))
        arguments = json_text(function.get("arguments"))
        call = self._by_index.get(index) if index is not None else self._last
        if call_id in self._by_id and (call.id != call_id if call else not name):
            call = self._by_id[call_id]
        if call is None and not (call_id or name or arguments):
            return
        if call is None or (name and self._starts_another(call, fragment, arguments, follows_another)):
            call = _Call(self._decoder, call_id, name)
        elif name and arguments and call_id and [arguments] == call.block.pieces and call.has_whole_arguments:
            return  # The whole call, sent again.
        elif call_id or name:
            self._complete(call, call_id, name)
        self._last = self._by_index[index] = call
        if call_id:
            self._by_id[call_id] = call
        self._decoder.out.tool_arguments(call, arguments)
        if extra := fragment.get("extra_content"):
            call.block.signature = string(mapping(mapping(extra).get("google")).get("thought_signature")) or None

    def _starts_another(self, call: _Call, fragment: JsonObject, arguments: str, follows_another: bool) -> bool:
        """Whether a fragment that names a tool starts a new call, though its index or its place points at `call`."""
        call_id, indexed = string(fragment.get("id")), fragment.get("index") is not None
        if not call.name:
            return False
        if fragment["function"]["name"] != call.name:
            return bool(call_id or call.block.pieces) or not indexed  # Otherwise it is the rest of the name.
        if call_id and call.id and call_id != call.id:
            continues = call.block.pieces and arguments and not arguments.startswith("{")
            return not continues
        if not call.has_whole_arguments:
            return False
        if arguments.lstrip().startswith("{"):
            return follows_another or not call_id or [arguments] != call.block.pieces
        return not indexed and not call_id

    def _complete(self, call: _Call, call_id: str, name: str) -> None:
        if call_id and not call.id:
            call.id = call_id
            self._decoder.out.identify(call.block, call_id)
        if name and name != call.name:
            call.name += name
            call.block.name = self._decoder.tool_name(call.name)
