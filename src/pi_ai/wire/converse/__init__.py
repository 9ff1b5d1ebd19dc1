"""`bedrock-converse-stream`: Converse, whose reply is a binary event stream."""

from pi_ai.framing.eventstream import EventStreamFramer
from pi_ai.wire.converse.reply import ConverseDecoder
from pi_ai.wire.converse.request import build_request
from pi_ai.wire.protocol import Protocol

PROTOCOL = Protocol(build_request, ConverseDecoder, EventStreamFramer)
