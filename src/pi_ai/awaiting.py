"""Hooks and handlers may be plain functions or coroutines."""

from collections.abc import Awaitable
from typing import TypeVar, cast

_T = TypeVar("_T")


async def settled(result: _T | Awaitable[_T]) -> _T:
    """What a function returned, awaited if it has to be."""
    return await cast(Awaitable[_T], result) if hasattr(result, "__await__") else result
