"""Changes of thinking level that are sent inside the history, so that the cached prefix survives them."""

from typing import NamedTuple

from msgspec.structs import replace

from pi_ai.model import ThinkingLevel
from pi_ai.wire.call import Call


class Efforts(NamedTuple):
    opening: Call
    """The call at the level with which the conversation began. The request's own fields keep to that."""
    after: dict[int, str]
    """The effort to announce after the message at each index."""


def plan_efforts(call: Call, in_place: bool) -> Efforts:
    """From the first change on, each reply's effort is announced. Thinking cannot be switched off in this way."""
    if not (in_place and call.thinks):
        return Efforts(call, {})
    known: dict[str | None, ThinkingLevel] = {level: level for level in call.model.thinking_levels if level != "off"}
    own = (call.model.provider, call.model.api, call.model.id)
    turns = [
        (at, replace(call, thinking=known[m.thinking_level]))
        for at, m in enumerate(call.messages)
        if m.role == "assistant" and (m.provider, m.api, m.model) == own and m.thinking_level in known
    ]
    turns.append((len(call.messages), call))
    efforts = Efforts(turns[0][1], {})
    for at, turn in turns:
        if efforts.after or turn.effort != efforts.opening.effort:
            efforts.after[at - 1] = turn.effort
    return efforts
