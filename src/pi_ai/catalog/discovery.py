"""Asking a server which models it has, and how large a context it really gives them.

A model's trained size is not that: a server cuts it down when it loads the model. Only ids, limits and abilities are
taken from a reply, never an address or a header.
"""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

import httpx
import msgspec
from msgspec import Struct

from pi_ai.auth import Credentials
from pi_ai.catalog.provider import Provider, ServerKind
from pi_ai.catalog.sources.download import fetch
from pi_ai.errors import PiError
from pi_ai.jsonio import JsonObject
from pi_ai.model import Model
from pi_ai.transport import open_http

if TYPE_CHECKING:
    from pi_ai.catalog.registry import Catalog

_TIMEOUT_S = 10.0
_UNLOADED_CONTEXT = 4096  # The least that Ollama or LM Studio gives a model that it loads on demand.
_MAX_OUTPUT: int = Model.model_fields["max_tokens"].default

_Shape = TypeVar("_Shape")


class _Server(Struct, frozen=True):
    http: httpx.AsyncClient
    base_url: str
    headers: dict[str, str]

    @property
    def root(self) -> str:
        return self.base_url.removesuffix("/v1")

    async def ask(self, url: str, shape: type[_Shape], **request: Any) -> _Shape:
        method = "POST" if "json" in request else "GET"
        body = await fetch(self.http, self.http.build_request(method, url, headers=self.headers, **request), _TIMEOUT_S)
        try:
            return msgspec.json.decode(body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise PiError(f"The reply to {httpx.URL(url).path} is not in the expected form: {error}.") from None


class _Listed(Struct):
    """An entry of `/v1/models`, or of LM Studio's own list, with what various servers add to it."""

    id: str
    type: str | None = None
    max_model_len: int | None = None
    context_length: int | None = None
    loaded_context_length: int | None = None
    max_context_length: int | None = None
    status: Any = None


class _Listing(Struct):
    data: list[_Listed] | None


class _LlamaSettings(Struct):
    n_ctx: int


class _LlamaProperties(Struct):
    default_generation_settings: _LlamaSettings
    modalities: dict[str, bool] = {}
    chat_template: str = ""


class _OllamaEntry(Struct):
    name: str
    context_length: int | None = None
    remote_host: str | None = None


class _OllamaListing(Struct):
    models: list[_OllamaEntry] | None


class _OllamaDetails(Struct):
    capabilities: list[str] | None = None
    parameters: str = ""
    model_info: JsonObject | None = None


def _record(model_id: str, context: int | None, *, vision: bool = False, reasoning: bool = False) -> JsonObject:
    limits = {"contextWindow": context, "maxTokens": min(context, _MAX_OUTPUT)} if context and context > 0 else {}
    return {"id": model_id, "input": ["text", "image"] if vision else ["text"], "reasoning": reasoning, **limits}


async def _openai(server: _Server) -> list[JsonObject]:
    listing = await server.ask(f"{server.base_url}/models", _Listing)
    return [_record(entry.id, entry.max_model_len or entry.context_length) for entry in listing.data or ()]


async def _lmstudio(server: _Server) -> list[JsonObject]:
    listing = await server.ask(f"{server.root}/api/v0/models", _Listing)
    return [
        _record(
            entry.id, entry.loaded_context_length or _when_loaded(entry.max_context_length), vision=entry.type == "vlm"
        )
        for entry in listing.data or ()
        if entry.type != "embeddings"
    ]


async def _llama_cpp(server: _Server) -> list[JsonObject]:
    records = []
    for entry in (await server.ask(f"{server.root}/v1/models", _Listing)).data or ():
        if isinstance(entry.status, dict) and entry.status.get("value") != "loaded":
            continue  # A router also lists the models that it could load, and asking about one would load it.
        found = await server.ask(f"{server.root}/props", _LlamaProperties, params={"model": entry.id})
        vision, thinks = found.modalities.get("vision", False), "enable_thinking" in found.chat_template
        records.append(_record(entry.id, found.default_generation_settings.n_ctx, vision=vision, reasoning=thinks))
    return records


async def _ollama(server: _Server) -> list[JsonObject]:
    pulled = (await server.ask(f"{server.root}/api/tags", _OllamaListing)).models or []
    running = (await server.ask(f"{server.root}/api/ps", _OllamaListing)).models or []
    loaded = {entry.name: entry.context_length for entry in running}
    records = []
    for entry in pulled:
        details = await server.ask(f"{server.root}/api/show", _OllamaDetails, json={"model": entry.name})
        abilities = details.capabilities or ["completion"]
        if "completion" in abilities:
            context = loaded.get(entry.name) or _ollama_context(entry, details)
            records.append(
                _record(entry.name, context, vision="vision" in abilities, reasoning="thinking" in abilities)
            )
    return records


def _ollama_context(entry: _OllamaEntry, details: _OllamaDetails) -> int | None:
    info = details.model_info or {}
    trained = info.get(f"{info.get('general.architecture')}.context_length")
    trained = trained if isinstance(trained, int) else None
    if entry.remote_host:  # A cloud model always has its whole window.
        return trained
    settings = f"{details.parameters}\nnum_ctx {os.environ.get('OLLAMA_CONTEXT_LENGTH', '')}"
    asked = re.search(r"^num_ctx +([1-9]\d{0,9})$", settings, re.MULTILINE)
    return _when_loaded(trained, int(asked[1]) if asked else _UNLOADED_CONTEXT)


def _when_loaded(trained: int | None, setting: int = _UNLOADED_CONTEXT) -> int:
    return min(trained or setting, setting)


_READERS: dict[ServerKind, Callable[[_Server], Awaitable[list[JsonObject]]]] = {
    "openai": _openai,
    "lmstudio": _lmstudio,
    "llama.cpp": _llama_cpp,
    "ollama": _ollama,
}


async def read_models(catalog: "Catalog", provider: Provider, http: httpx.AsyncClient) -> list[JsonObject]:
    """The provider's models as records. It is asked with the same credentials that a call would have."""
    any_model = Model.model_construct(id="", provider=provider.id, api=provider.api, base_url=provider.base_url)
    try:
        access = await Credentials(catalog, catalog.agent_dir).access(any_model)
        server = _Server(http, access.model.base_url.rstrip("/"), dict(access.headers))
        records = await _READERS[provider.discover or "openai"](server)
    except (PiError, httpx.InvalidURL) as error:
        raise PiError(f"Cannot list the models of {provider.id}. {error}") from None
    # A local server bills nothing, but Ollama's cloud models do, and a server that the user added may be a gateway.
    free = {"cost": {"input": 0.0, "output": 0.0}} if provider.url_variable else {}
    return [record | (free if not record["id"].endswith("cloud") else {}) for record in records]


def discover_blocking(catalog: "Catalog", provider_id: str) -> None:
    async def run() -> None:
        async with open_http() as http:
            await catalog.discover(provider_id, http)

    with ThreadPoolExecutor(1) as thread:  # The caller's thread may be running an event loop of its own.
        thread.submit(asyncio.run, run()).result()
