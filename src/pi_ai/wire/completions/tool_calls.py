"""Tells which call a streamed fragment belongs to.

The specification says by `index`. Real hosts leave it out or always send 0, and leave out, repeat or change the id.
"""

from collections.abc import Hashable

import msgspec

from pi_ai.builder import parse_arguments
from pi_ai.jsonio import JsonObject
from pi_ai.wire.fields import json_text, mapping, string
from pi_ai.wire.protocol import JsonDecoder

_STAND_IN = "{}"


class _Fragment(msgspec.Struct):
    index: Hashable
    id: str
    name: str
    arguments: str

    @property
    def opens_arguments(self) -> bool:
        return self.arguments.lstrip().startswith("{")


class _Call:
    """A call as the host names it. Its builder key is the object itself."""

    def __init__(self, decoder: JsonDecoder, first: _Fragment) -> None:
        self.id, self.name = first.id, first.name
        self.block = decoder.open_call(self, first.id, first.name)
        self.named_again = False
        """Whether the name came again after whole arguments. Only new arguments show that a second call began there."""

    def whole_arguments(self) -> str | None:
        pieces = self.block.pieces
        text = "".join(pieces) if pieces and pieces[-1].rstrip().endswith("}") else None
        return text if text and parse_arguments(text)[1] is None else None

    def is_followed_by(self, fragment: _Fragment) -> bool:
        """Whether a fragment that points at this call starts another."""
        if not (fragment.name and self.name):
            return False
        if fragment.name != self.name:
            return bool(fragment.id or self.block.pieces) or fragment.index is None  # Else it is the rest of the name.
        if fragment.id and self.id and fragment.id != self.id:
            return fragment.opens_arguments or not (fragment.arguments and self.block.pieces)
        if not fragment.opens_arguments:
            return False
        whole = self.whole_arguments()
        return whole is not None and not (whole == _STAND_IN and fragment.id)

    def restated_arguments(self) -> str | None:
        """The arguments, if the pieces make sense only as a host that starts over: with all so far, or after `{}`."""
        text = ""
        for piece in self.block.pieces:
            text = piece if text == _STAND_IN or piece.startswith(text) else text + piece
        joined = "".join(self.block.pieces)
        return text if text != joined and parse_arguments(joined)[1] and not parse_arguments(text)[1] else None


class ToolCalls:
    def __init__(self, decoder: JsonDecoder) -> None:
        self._decoder = decoder
        self._by_index: dict[Hashable, _Call] = {}
        self._by_id: dict[str, _Call] = {}

    def read(self, delta: JsonObject) -> None:
        function = mapping(delta.get("function"))
        name, arguments = string(function.get("name")), json_text(function.get("arguments"))
        fragment = _Fragment(delta.get("index"), string(delta.get("id")), name, arguments)
        if call := self._place(fragment):
            self._by_index[fragment.index] = self._by_index[None] = call  # One without an index continues the latest.
            if fragment.id:
                self._by_id[fragment.id] = call
            self._decoder.out.tool_arguments(call, arguments)
            if signature := mapping(mapping(delta.get("extra_content")).get("google")).get("thought_signature"):
                call.block.signature = string(signature)

    def settle(self) -> None:
        """Call once the reply is known to be whole. Before that, a restatement could be a nested object cut short."""
        out = self._decoder.out
        for call in out.open:
            if isinstance(call, _Call) and (arguments := call.restated_arguments()):
                out.settle(call, arguments)

    def _place(self, fragment: _Fragment) -> _Call | None:
        """The call that the fragment starts or continues. `None` if it is empty, or is a whole call sent again."""
        call = self._by_index.get(fragment.index)
        if fragment.id in self._by_id and (call.id != fragment.id if call else not fragment.name):
            call = self._by_id[fragment.id]
        if call is None:
            return _Call(self._decoder, fragment) if fragment.id or fragment.name or fragment.arguments else None
        if call.named_again and fragment.opens_arguments:
            fragment.name = fragment.name or call.name
        if not call.is_followed_by(fragment):
            self._fill_in(call, fragment)
            return call
        is_repeat = fragment.id and (fragment.id, fragment.name) == (call.id, call.name)
        return None if is_repeat and fragment.arguments == call.whole_arguments() else _Call(self._decoder, fragment)

    def _fill_in(self, call: _Call, fragment: _Fragment) -> None:
        if fragment.id and not call.id:
            call.id = fragment.id
            self._decoder.out.identify(call.block, fragment.id)
        if fragment.name == call.name:
            call.named_again = not fragment.arguments and call.whole_arguments() is not None
        elif fragment.name:
            call.name += fragment.name
            call.block.name = self._decoder.tool_name(call.name)
