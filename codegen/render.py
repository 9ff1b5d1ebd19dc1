"""The Python modules and reference pages that are filled in from templates."""

import json
import re
from pathlib import Path

import jinja2

from codegen.shapes import Flag
from pi_ai.catalog.store import Index, ProviderFile

_PAGES = {
    "compat.py.jinja": "src/pi_ai/compat.py",
    "ids.py.jinja": "src/pi_ai/catalog/ids.py",
    "compat.md.jinja": "docs/compat.md",
    "providers.md.jinja": "docs/providers.md",
}
_ANNOTATIONS = {
    "boolean": "bool", "string": "str", "integer": "int", "number": "float",
    "object": "dict[str, Any]", "array": "list[Any]",
}  # fmt: skip


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _annotation(flag: Flag) -> str:
    kind = f"Literal[{', '.join(map(_literal, flag.values))}]" if flag.values else _ANNOTATIONS[flag.type]
    return kind + (" | None" if flag.default is None else "")


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "literal": _literal,
    "annotation": _annotation,
    "snake_case": _snake_case,
    "json": json.dumps,
    "cell": lambda text: text.replace("|", "\\|"),
}


def pages(flags: dict[str, Flag], index: Index, files: dict[str, ProviderFile]) -> dict[str, bytes]:
    refs = [f"{provider_id}/{record['id']}" for provider_id, file in files.items() for record in file.models]
    values = {"flags": flags, "index": index, "files": files, "refs": refs}
    return {path: templates.get_template(name).render(values).encode() for name, path in _PAGES.items()}
