"""Bringing the models up to date on the user's machine, with the same merge and overrides as the build.

Only models change. The providers, and so every base URL and key variable, stay as shipped.
"""

import datetime
from pathlib import Path

import httpx
import msgspec

from pi_ai.catalog.merge import merge_provider
from pi_ai.catalog.sources.download import SOURCES, download
from pi_ai.catalog.sources.extract import extract
from pi_ai.catalog.sources.facts import Source
from pi_ai.catalog.store import REFRESHED, ProviderFile, Refreshed, Store, digest, file_name
from pi_ai.errors import PiError
from pi_ai.userfiles import write_atomically


class Outcome(msgspec.Struct, frozen=True):
    models: int
    added: int
    gone: int
    skipped: list[str]
    """The upstream records that were malformed."""


async def refresh(agent_dir: Path, http: httpx.AsyncClient) -> Outcome:
    """Replace the refreshed catalog in one step. Any failure raises a `PiError` and leaves the old one."""
    shipped, today = Store(), datetime.datetime.now(datetime.UTC).date().isoformat()
    skipped: list[str] = []
    sources = [
        extract(name, await download(name, http), today, shipped.index.sources.get(name), skipped) for name in SOURCES
    ]
    files = {provider_id: _merged(shipped, provider_id, sources) for provider_id in shipped.providers}
    current = Store(agent_dir=agent_dir)
    before, after = _refs({key: current.provider_file(key) for key in files}), _refs(files)

    encoded = {file_name(provider_id): msgspec.json.encode(file) for provider_id, file in files.items()}
    hashes = {name: digest(data) for name, data in encoded.items()}
    bundle = Refreshed(shipped.edition, hashes, {name: msgspec.Raw(data) for name, data in encoded.items()})
    try:
        write_atomically(agent_dir / REFRESHED, msgspec.json.encode(bundle))
    except OSError as error:
        raise PiError(f"Cannot write {agent_dir / REFRESHED}: {error.strerror}.") from None
    return Outcome(len(after), len(after - before), len(before - after), skipped)


def _merged(shipped: Store, provider_id: str, sources: list[Source]) -> ProviderFile:
    old = shipped.provider_file(provider_id)
    if not any(listed.models for source in sources if (listed := source.providers.get(old.recipe.source or ""))):
        return old  # It has no source, or the source has lost or renamed it.
    # A protocol has its own base URL, so a model that we ship keeps the one that it has.
    protocols = {record["id"]: record["api"] for record in old.models}
    return merge_provider(shipped.providers[provider_id], old.recipe, sources, shipped.rules.families, protocols).file


def _refs(files: dict[str, ProviderFile]) -> set[tuple[str, str]]:
    return {(provider_id, record["id"]) for provider_id, file in files.items() for record in file.models}
