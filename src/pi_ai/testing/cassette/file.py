"""A cassette on disk: vcrpy's YAML, laid out to be read in a diff.

What is ours (the label, each call's model, how a broken reply ended) stands where vcrpy ignores it.
"""

import datetime
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from vcr.serializers import yamlserializer

from pi_ai import userfiles
from pi_ai.errors import ConfigError
from pi_ai.failure import Failure
from pi_ai.jsonio import JsonObject
from pi_ai.model import Model, ThinkingLevel

NO_RESPONSE = 599
"""The status of a call that ended before any reply. vcrpy has no way to say that, and needs a number."""
MAX_FILE_BYTES = 512 << 20


class _Part(msgspec.Struct, omit_defaults=True):
    pass


class Request(_Part):
    method: str
    uri: str
    headers: dict[str, list[str]]
    body: Any


class Status(_Part):
    code: int
    message: str | None


class Body(_Part):
    string: Any
    """Text, or bytes where it is not UTF-8."""


class Interruption(_Part):
    """What happened in place of the end of the body. With no failure, the caller aborted."""

    failure: JsonObject | None = None
    after_s: Annotated[float, msgspec.Meta(ge=0)] = 0
    """How long the caller had been waiting for more."""


class Response(_Part):
    status: Status
    headers: dict[str, list[str]]
    body: Body
    interruption: Interruption | None = None


class Interaction(_Part):
    request: Request
    response: Response
    model: str | None = None
    """`provider/id`. Absent where stock vcrpy made the recording."""
    thinking: ThinkingLevel | None = None
    cut_off: bool = False
    """Whether the reply ended at the output limit."""


class Label(_Part):
    recorded_against: list[str] = []  # msgspec copies the default.
    recorded_on: list[str] = []
    models: list[JsonObject] = []


class Tape(_Part, kw_only=True):
    version: Literal[1]
    metadata: Label = msgspec.field(default_factory=Label)
    interactions: list[Interaction]


def as_bytes(body: str | bytes | None) -> bytes:
    return body.encode() if isinstance(body, str) else body or b""


def as_stored(body: bytes) -> str | bytes:
    try:
        return body.decode()
    except UnicodeDecodeError:
        return body


def load(path: Path) -> Tape | None:
    """`None` if the file is absent or blank. Only plain YAML is read, so loading a cassette runs no code."""
    text = userfiles.read_text(path, MAX_FILE_BYTES)
    if not text or text.isspace():
        return None
    try:
        tape = msgspec.convert(yamlserializer.deserialize(text), Tape)
        _check_contents(tape)
    except yaml.MarkedYAMLError as error:
        position = f":{mark.line + 1}:{mark.column + 1}" if (mark := error.problem_mark) else ""
        raise ConfigError(f"{path}{position}: this is not a cassette: {error.problem}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise ConfigError(f"{path} is not a cassette: {str(error).splitlines()[0]}.") from None
    return tape


def _check_contents(tape: Tape) -> None:
    for day in tape.metadata.recorded_on:
        datetime.date.fromisoformat(day)
    for record in tape.metadata.models:
        Model.model_validate(record)
    for number, each in enumerate(tape.interactions, 1):
        if not all(isinstance(body, str | bytes | None) for body in (each.request.body, each.response.body.string)):
            raise ValueError(f"a body of call {number} is neither text nor bytes")
        if each.response.interruption and each.response.interruption.failure is not None:
            Failure.model_validate(each.response.interruption.failure)


def check_writable(path: Path) -> None:
    """For the start of a recording, so that calls are not paid for and then lost."""
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ConfigError(f"Cannot write {path}: {folder} is not a folder that you can write to.")


def save(path: Path, tape: Tape) -> None:
    class Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
        pass

    Dumper.add_representer(str, _represent_text)
    document = msgspec.to_builtins(tape, builtin_types=[bytes])
    data = yaml.dump(document, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=120, encoding="utf-8")
    try:
        userfiles.write_atomically(path, data)
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)
