"""Everything that is generated, as bytes by path. It reads only `catalog/`, so the same input gives the same bytes."""

from pathlib import Path
from typing import get_args

import msgspec

from codegen import pins, render, schemas
from codegen.providers import Plan, plan_providers, with_shared_variables
from codegen.shapes import Flag, Protocol
from codegen.sheets import Sheet, read_families, read_flags
from pi_ai.catalog import store
from pi_ai.catalog.merge import listings, merge_provider
from pi_ai.catalog.provider import Provider
from pi_ai.catalog.rules import Rule, flattened
from pi_ai.catalog.sources.facts import Source
from pi_ai.catalog.store import Families, Index, ProviderFile
from pi_ai.errors import ConfigError

DATA = "src/pi_ai/catalog/data"


class Build(msgspec.Struct, frozen=True):
    flags: dict[str, Flag]
    index: Index
    rules: Families
    files: dict[str, ProviderFile]
    reports: list[str]
    """Stale overrides, and providers that were left out."""


def build(root: Path, sources: list[Source]) -> Build:
    flags = read_flags(root)
    rules = Families(_protocol_defaults(flags), read_families(root, flags), _foreign_flags(flags))
    upstream = next((source.providers for source in sources if source.name == "models.dev"), {})
    reports: list[str] = []
    providers, files = [], {}
    for provider_id, plan in plan_providers(root, upstream, flags, reports).items():
        result = merge_provider(plan.provider, plan.recipe, sources, rules.families)
        if conflicts := result.conflicts or _conflicts(plan.provider.rules):
            raise ConfigError(conflicts[0])
        # A rule that came through `like` is judged in the file where it was written.
        reports += [report for report in result.stale if report.startswith(f"{plan.provider.origin}:")]
        reports += _stale_flags(plan.provider, flags)
        if result.file.models or plan.provider.origin != "models.dev":
            default_model = _default_model(root, plan, result.file, sources, reports)
            providers.append(msgspec.structs.replace(plan.provider, default_model=default_model))
            files[provider_id] = result.file
    providers.sort(key=lambda provider: (provider.rank is None, provider.rank))
    index = Index({source.name: source.pin for source in sources}, with_shared_variables(providers))
    return Build(flags, index, rules, files, reports)


def outputs(result: Build) -> dict[str, bytes]:
    data = {store.INDEX: pins.by_line(result.index), store.FAMILIES: pins.by_line(result.rules)}
    data |= {store.file_name(provider_id): pins.by_line(file) for provider_id, file in result.files.items()}
    data[store.MANIFEST] = pins.by_line({name: store.digest(content) for name, content in sorted(data.items())})
    generated = {f"{DATA}/{name}": content for name, content in data.items()}
    return generated | render.pages(result.flags, result.index, result.files) | schemas.published(result.flags)


def drift(root: Path, wanted: dict[str, bytes]) -> dict[str, bytes | None]:
    """The files that differ from what is wanted. `None` is for one that should not be there."""
    present = {path.relative_to(root).as_posix() for path in (root / DATA).rglob("*.json")}
    changed = {
        name: content
        for name, content in wanted.items()
        if not (root / name).is_file() or (root / name).read_bytes() != content
    }
    return changed | dict.fromkeys(sorted(present - wanted.keys()))


def _protocol_defaults(flags: dict[str, Flag]) -> list[Rule]:
    by_protocol: dict[str, dict[str, object]] = {}
    for name, flag in flags.items():
        for protocol, value in flag.defaults.items():
            by_protocol.setdefault(protocol, {})[name] = value
    return [
        Rule(api=(protocol,), values={"compat": values}, origin="catalog/compat.yaml", why="The protocol's default.")
        for protocol, values in sorted(by_protocol.items())
    ]


def _foreign_flags(flags: dict[str, Flag]) -> dict[str, list[str]]:
    return {
        protocol: [name for name, flag in flags.items() if flag.protocols != "all" and protocol not in flag.protocols]
        for protocol in get_args(Protocol)
    }


def _conflicts(rules: tuple[Rule, ...]) -> list[str]:
    return [
        f"{later.origin}: sets {name}, which {earlier.origin} sets to another value."
        for position, later in enumerate(rules)
        for earlier in rules[:position]
        if not earlier.api or not later.api or set(earlier.api) & set(later.api)
        for name, value in flattened(later.values).items()
        if flattened(earlier.values).get(name, value) != value
    ]


def _stale_flags(provider: Provider, flags: dict[str, Flag]) -> list[str]:
    """The provider's rules for all models that only repeat the defaults of the protocols that it serves."""
    return [
        f"{rule.origin}: this override changes nothing."
        for rule in provider.rules
        if rule.origin.startswith(f"{provider.origin}:")
        if all(
            msgspec.to_builtins(flags[name].defaults).get(api, flags[name].default) == value
            for name, value in rule.values["compat"].items()
            for api in provider.endpoints
            if rule.matches("", api)
        )
    ]


def _default_model(root: Path, plan: Plan, file: ProviderFile, sources: list[Source], reports: list[str]) -> str | None:
    """The one in the provider's file, else the one released last."""
    ids, chosen = [record["id"] for record in file.models], plan.provider.default_model
    if chosen in ids:
        return chosen
    if chosen:
        reports.append(f"{Sheet(root, plan.provider.origin).origin(['defaultModel'])}: {chosen} is not listed.")
    listed = [facts for _, models in listings(plan.recipe, sources) for facts in models.items()]
    released = {model_id: facts.released for model_id, facts in listed if facts.released}
    return max(ids, key=lambda model_id: released.get(model_id, ""), default=None)
