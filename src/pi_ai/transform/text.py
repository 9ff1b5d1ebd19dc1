"""Strings that can be written as UTF-8, and JSON values made of them."""

from collections.abc import Callable
from typing import Any

import msgspec

_encode = msgspec.json.Encoder(enc_hook=repr).encode


def well_formed(text: str) -> str:
    """`text` with surrogate pairs joined, and U+FFFD for each lone surrogate."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def has_surrogate(value: object) -> bool:
    """Whether any string in a JSON value has one."""
    try:
        _encode(value)
    except UnicodeEncodeError:
        return True
    return False


def is_blank(text: str) -> bool:
    return not text or text.isspace()


def rewritten(value: Any, string: Callable[[str], str], key: Callable[[str], str]) -> Any:
    """A JSON value with every string and key mapped. A key that would then repeat gets underscores."""
    if isinstance(value, str):
        return string(value)
    if isinstance(value, list):
        return [rewritten(item, string, key) for item in value]
    if not isinstance(value, dict):
        return value
    result: dict[str, Any] = {}
    for old, item in value.items():
        new = key(old)
        while new != old and (new in value or new in result):
            new += "_"
        result[new] = rewritten(item, string, key)
    return result
