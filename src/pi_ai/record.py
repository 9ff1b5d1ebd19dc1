"""The two bases of everything that has a JSON form: Python names in code, Pi's names on the wire."""

import time
from typing import Any, Self

import msgspec
from pydantic import BaseModel, ConfigDict

from pi_ai.jsonio import JsonObject


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Record(BaseModel):
    """Data that comes from outside and is validated on the way in. Fields that we do not know are kept."""

    model_config = ConfigDict(
        alias_generator=camel_case, validate_by_name=True, extra="allow", frozen=True, defer_build=True
    )

    def to_json(self) -> JsonObject:
        """This value in Pi's JSON shape."""
        return self.model_dump(by_alias=True, exclude_none=True)


class Event(msgspec.Struct, frozen=True, rename="camel"):
    """Something that happened. We make these ourselves, one per token, so they are not validated.

    Each subclass ends with a `type` field that holds Pi's name for the event.
    """

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return msgspec.structs.replace(self, **changes)

    def to_json(self) -> JsonObject:
        """This event in Pi's JSON shape, ready for `jsonio.dumps`."""
        fields = zip(self.__struct_encode_fields__, msgspec.structs.astuple(self), strict=True)
        return {"type": None} | {name: value for name, value in fields if value is not None}
