"""`openai-completions`: Chat Completions, and the many hosts that imitate it."""

from pi_ai.wire.completions.reply import ChunkDecoder
from pi_ai.wire.completions.request import build_request
from pi_ai.wire.protocol import Protocol

PROTOCOL = Protocol(build_request, ChunkDecoder)
