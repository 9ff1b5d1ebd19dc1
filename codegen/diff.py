"""What a refresh changes, as Markdown for a maintainer to review. Changes of address come first, as they move keys."""

import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from codegen import pins
from codegen.build import Build
from pi_ai.catalog.rules import flattened
from pi_ai.catalog.sources.download import SOURCES
from pi_ai.catalog.sources.facts import Source
from pi_ai.errors import PiError
from pi_ai.jsonio import JsonObject

_ADDRESS = ("api", "base_url", "base_urls", "key_variables")
_LIMITS = ("contextWindow", "maxTokens")
_SHARP_RATIO = 3


def committed_sources(root: Path, revision: str) -> list[Source]:
    sources = []
    for name in SOURCES:
        target = f"{revision}:./{pins.path_of(root, name).relative_to(root).as_posix()}"
        shown = subprocess.run(["git", "show", "--end-of-options", target], cwd=root, capture_output=True, check=False)
        if shown.returncode:
            raise PiError(f"git cannot show {target}: {shown.stderr.decode(errors='replace').strip()}")
        sources.append(pins.parse(shown.stdout.decode(), target))
    return sources


def describe(old: Build, new: Build) -> str:
    before, after = _models(old), _models(new)
    added, gone = after.keys() - before.keys(), before.keys() - after.keys()
    changes = {key: _changes(before[key], after[key]) for key in after if before.get(key, after[key]) != after[key]}
    prices = {key for key in changes if any(name.startswith("cost") for name in changes[key])}
    limits = {key for key in changes if changes[key].keys() & _LIMITS}
    dates = [
        f"{name} {old.index.sources[name].date} → {pin.date}"
        for name, pin in new.index.sources.items()
        if name in old.index.sources
    ]
    summary = (
        f"{', '.join(dates)}. Providers: {len(old.files)} → {len(new.files)}. Models: {len(before)} → {len(after)} "
        f"({len(added)} added, {len(gone)} gone, {len(prices)} with a new price, {len(limits)} with new limits)."
    )
    sections = {
        "Addresses and keys": list(_address_changes(old, new)),
        "Overrides to look at": [report for report in new.reports if report not in old.reports],
        f"Input or output prices that moved {_SHARP_RATIO} times or more": [
            f"`{'/'.join(key)}`: {_worded(sharp)}" for key in sorted(prices) if (sharp := _sharp(changes[key]))
        ],
    }
    for provider_id in sorted(old.files.keys() & new.files.keys()):
        sections[provider_id] = [
            *_listed("Added", provider_id, added),
            *_listed("Gone", provider_id, gone),
            *_changed(provider_id, changes),
        ]
    parts = [f"## {title}\n\n" + "".join(f"- {line}\n" for line in lines) for title, lines in sections.items() if lines]
    return "\n".join([f"# Catalog refresh\n\n{summary}\n", *parts])


def _models(result: Build) -> dict[tuple[str, str], JsonObject]:
    return {(key, record["id"]): flattened(record) for key, file in result.files.items() for record in file.models}


def _changes(old: JsonObject, new: JsonObject) -> dict[str, tuple[object, object]]:
    return {name: (old.get(name), new.get(name)) for name in old | new if old.get(name, ...) != new.get(name, ...)}


def _sharp(changes: dict[str, tuple[object, object]]) -> dict[str, tuple[object, object]]:
    return {
        name: (old, new)
        for name, (old, new) in changes.items()
        if name in ("cost.input", "cost.output") and isinstance(old, float) and isinstance(new, float)
        if max(old, new) >= _SHARP_RATIO * min(old, new)
    }


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _worded(changes: dict[str, tuple[object, object]]) -> str:
    return ", ".join(f"{name} {_value(old)} → {_value(new)}" for name, (old, new) in changes.items())


def _value(value: object) -> str:
    if isinstance(value, list):  # Tiers.
        return " and ".join(f"{each['input']:g}/{each['output']:g} above {each['inputTokensAbove']}" for each in value)
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _address_changes(old: Build, new: Build) -> Iterator[str]:
    before, after = ({provider.id: provider for provider in each.index.providers} for each in (old, new))
    for provider_id, provider in sorted(after.items()):
        if provider_id not in before:
            reach = f"{_quoted(dict.fromkeys(provider.endpoints.values()))} with {_quoted(provider.key_variables)}"
            yield f"New provider `{provider_id}`: {reach}. Models: {len(new.files[provider_id].models)}"
            continue
        for name in _ADDRESS:
            if (was := getattr(before[provider_id], name)) != (now := getattr(provider, name)):
                yield f"**`{provider_id}` {name}: `{was}` → `{now}`**"
    yield from (f"Provider gone: `{provider_id}`" for provider_id in sorted(before.keys() - after.keys()))


def _listed(label: str, provider_id: str, keys: set[tuple[str, str]]) -> list[str]:
    ids = sorted(model_id for owner, model_id in keys if owner == provider_id)
    return [f"{label}: {_quoted(ids)}"] if ids else []


def _changed(provider_id: str, changes: dict[tuple[str, str], dict[str, tuple[object, object]]]) -> list[str]:
    """A line for each change of protocol, price or limits, and one that counts the lesser changes."""
    ids_by_wording: dict[str, list[str]] = {}
    lesser: dict[str, int] = {}
    for (owner, model_id), changed in changes.items():
        if owner == provider_id:
            main = {name: changed[name] for name in changed if name.startswith("cost") or name in (*_LIMITS, "api")}
            ids_by_wording.setdefault(_worded(main), []).append(model_id)
            for name in {name.partition(".")[0] for name in changed.keys() - main.keys()}:
                lesser[name] = lesser.get(name, 0) + 1
    lines = [f"{_quoted(ids)}: {wording}" for wording, ids in ids_by_wording.items() if wording]
    counts = ", ".join(f"{name} of {count}" for name, count in sorted(lesser.items()))
    return lines + ([f"Also changed: {counts}"] if counts else [])
