# ruff: noqa: RUF012  # msgspec copies an empty default for each instance.
"""What may be written in the YAML files under `catalog/`. The published JSON Schemas are made from these."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from pi_ai.catalog.config import Shape, Text
from pi_ai.catalog.provider import ServerKind
from pi_ai.jsonio import JsonObject

Protocol = Literal[
    "openai-completions",
    "openai-responses",
    "azure-openai-responses",
    "openai-codex-responses",
    "anthropic-messages",
    "google-generative-ai",
    "google-vertex",
    "google-interactions",
    "bedrock-converse-stream",
    "mistral-conversations",
    "pi-messages",
]
Why = Annotated[str, Meta(pattern=r"\S", description="The reason, as `pi catalog explain` shows it.")]
Url = Annotated[str, Meta(pattern=r"^(https?://|\{)\S+$", description="`{NAME}` stands for an environment variable.")]


class Flag(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    protocols: list[Protocol] | Literal["all"]
    type: Literal["boolean", "string", "integer", "number", "object", "array"]
    values: list[str] | None = None
    default: Any
    defaults: dict[Protocol, Any] = {}
    symptom: Why
    ignored: str | None = None


class Match(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Globs cover the whole id and ignore case. With no `model`, every model matches."""

    model: str | list[str] = []
    exclude: str | list[str] = []
    api: Protocol | list[Protocol] = []


class Override(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One change and its reason: `set` values on the models that `match`, `drop` them, or `add` models."""

    match: Match = Match()
    set: JsonObject = {}
    drop: bool = False
    add: list[JsonObject] = []
    why: Why
    evidence: str | None = None


class ProviderSheet(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A provider, named after its file. What is left out comes from models.dev."""

    why: Why
    source: Annotated[str, Meta(description="Its id on models.dev, if that differs.")] | None = None
    like: (
        Annotated[str, Meta(description="Another file, whose settings and overrides this one starts from.")] | None
    ) = None
    skip: Annotated[bool, Meta(description="Leave the provider out of the catalog.")] = False
    name: Text | None = None
    api: Protocol | None = None
    base_url: Url | None = None
    base_urls: Annotated[dict[Protocol, Url], Meta(description="Its other protocols.")] | None = None
    url_variable: Text | None = None
    key_variables: list[Text] | None = None
    needs_key: bool | None = None
    pick_unasked: bool | None = None
    rank: int | None = None
    default_model: Text | None = None
    discover: ServerKind | None = None
    headers: dict[str, str] | None = None
    trim_ids: Annotated[list[str], Meta(description="Prefixes to take off the ids that the sources give.")] = []
    overrides: list[Override] = []
