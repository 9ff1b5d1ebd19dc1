"""The facts under `catalog/sources/`, which let the build run offline, and the layout of all generated JSON."""

from pathlib import Path

import msgspec

from pi_ai.catalog.sources.download import SOURCES
from pi_ai.catalog.sources.facts import Source
from pi_ai.errors import ConfigError
from pi_ai.userfiles import read_text, write_atomically


def path_of(root: Path, name: str) -> Path:
    return root / f"catalog/sources/{name}.json"


def parse(text: str, where: object) -> Source:
    try:
        return msgspec.json.decode(text, type=Source)
    except msgspec.DecodeError as error:
        raise ConfigError(f"{where} is damaged: {error}. Restore it, or delete it and fetch again.") from None


def read(root: Path) -> list[Source]:
    paths = [path_of(root, name) for name in SOURCES]
    return [parse(text, path) for path in paths if (text := read_text(path)) is not None]


def write(root: Path, source: Source) -> None:
    write_atomically(path_of(root, source.name), by_line(source, depth=4), new_file_mode=0o644)


def by_line(value: object, depth: int = 2) -> bytes:
    """JSON with a line for each value at `depth`, so that a change to one model is a change to one line."""
    return _lines(msgspec.to_builtins(value), depth) + b"\n"


def _lines(value: object, depth: int) -> bytes:
    if depth and value and isinstance(value, dict):
        members = (msgspec.json.encode(key) + b":" + _lines(each, depth - 1) for key, each in value.items())
        return b"{\n" + b",\n".join(members) + b"\n}"
    if depth and value and isinstance(value, list | tuple) and isinstance(value[0], dict):
        return b"[\n" + b",\n".join(_lines(each, depth - 1) for each in value) + b"\n]"
    return msgspec.json.encode(value)
