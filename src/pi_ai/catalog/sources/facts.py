"""What we keep of a source, in our own units and names. Nothing here judges whether a value is believable."""

import msgspec

from pi_ai.catalog.store import Pin
from pi_ai.jsonio import JsonObject


class ModelFacts(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    """A model that calls tools, answers in text and is not retired. `None` means that the source does not say."""

    name: str
    released: str | None = None
    api: str | None = None
    """Its protocol, if not the provider's. For one that we do not speak, `npm:` and the package that does."""
    base_url: str | None = None
    vision: bool = False
    reasoning: bool = False
    efforts: list[str] | None = None
    can_stop_thinking: bool | None = None
    temperature: bool | None = None
    context: int | None = None
    max_input: int | None = None
    max_output: int | None = None
    cost: JsonObject | None = None
    """In the shape of `Price`, but a tier may lack any rate, and a negative rate means that it is not known."""


class ProviderFacts(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True, rename="camel"):
    name: str
    api: str | None = None
    base_url: str | None = None
    variables: list[str] = []
    models: dict[str, ModelFacts]


class Source(msgspec.Struct, frozen=True):
    name: str
    pin: Pin
    providers: dict[str, ProviderFacts]
