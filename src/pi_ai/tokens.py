"""Token counts guessed from size, for where no provider has counted yet."""

from pi_ai import jsonio
from pi_ai.messages import Message

_BYTES_PER_TOKEN = 4
_IMAGE_BYTES = 1200 * _BYTES_PER_TOKEN


def _size(text: str) -> int:
    """In UTF-8, since a character of most other scripts costs more than a Latin one."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def estimate_tokens(message: Message) -> int:
    """About four bytes to a token, and a flat rate for an image."""
    size = 0
    if message.role == "system":
        size = _size(message.text)
        for tool in message.tools_added or ():
            size += len(jsonio.dumps([tool.name, tool.description, tool.parameters]))
    elif isinstance(content := message.content, str):
        size = _size(content)
    else:
        for block in content:
            if block.type == "text":
                size += _size(block.text)
            elif block.type == "toolCall":
                size += len(block.name) + len(jsonio.dumps(block.arguments))
            elif block.type == "thinking":
                size += _size(block.thinking)
            else:
                size += _IMAGE_BYTES
    return -(-size // _BYTES_PER_TOKEN)
