"""A loopback provider that speaks every protocol, answers from a script and refuses what the real one refuses.

It judges the rest of the library, so it shares no code with `pi_ai.wire` or `pi_ai.transform`.
"""

from pi_ai.testing.scripted.dialects import APIS
from pi_ai.testing.scripted.provider import ScriptedProvider
from pi_ai.testing.scripted.received import Received
from pi_ai.testing.scripted.steps import call, cut, fail, fail_in_stream, respond, say, stall, stop, think, usage

__all__ = [
    "APIS",
    "Received",
    "ScriptedProvider",
    "call",
    "cut",
    "fail",
    "fail_in_stream",
    "respond",
    "say",
    "stall",
    "stop",
    "think",
    "usage",
]
