"""`@file` in a prompt: the file's text, or its image, marked with its name."""

from pathlib import Path

from pi_agent import images
from pi_agent.tools.file_text import BOM, SAMPLE_BYTES, text_encoding, with_line_feeds
from pi_agent.tools.local_files import open_regular
from pi_ai.errors import PiError
from pi_ai.messages import ImageContent

MAX_TEXT_BYTES = 10 << 20


def attach(path: Path, limits: images.ImageLimits | None = None) -> tuple[str, ImageContent | None]:
    """What the file adds to a prompt. Raises `PiError` if it cannot be sent whole."""
    try:
        with open_regular(path, "r") as file:
            data = file.read(SAMPLE_BYTES)
            is_image = images.is_image(data)
            data += file.read(images.MAX_FILE_BYTES if is_image else MAX_TEXT_BYTES)
        if is_image:
            image, change = images.fit_image(data, limits or images.ImageLimits())
            return f'<file name="{path}">{change}</file>\n', image
        return f'<file name="{path}">\n{_text(data)}\n</file>\n', None
    except OSError as error:
        raise PiError(f"Cannot attach {path}: {error.strerror}.") from None
    except PiError as error:
        raise PiError(f"Cannot attach {path}: {error}") from None


def _text(data: bytes) -> str:
    if not (encoding := text_encoding(data)):
        raise PiError("It is a binary file, neither text nor an image.")
    if len(data) > MAX_TEXT_BYTES:
        raise PiError(f"It is over the limit of {MAX_TEXT_BYTES >> 20} MB. Ask the agent to read it in parts.")
    try:
        return with_line_feeds(data.decode(encoding).removeprefix(BOM))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PiError(f"Line {line} is not valid {encoding.upper()}. Save the file as UTF-8.") from None
