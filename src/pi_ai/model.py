"""A model: where it is served, what it can do and what it costs."""

from typing import Literal, get_args

from pydantic import Field

from pi_ai.jsonio import JsonObject
from pi_ai.record import Record

ThinkingLevel = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
THINKING_LEVELS: tuple[ThinkingLevel, ...] = get_args(ThinkingLevel)
_OPT_IN_LEVELS = ("xhigh", "max")


class Rates(Record):
    """US dollars per million tokens. A cache rate that is not known is `None`, and such tokens cost `input`."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


class PriceTier(Rates):
    """Rates for the whole of a request whose input, cached or not, is above the threshold."""

    input_tokens_above: int


class Price(Rates):
    tiers: list[PriceTier] | None = None


class Model(Record):
    id: str
    name: str = ""
    api: str
    """The wire protocol, such as `openai-completions`."""
    provider: str
    base_url: str = ""
    reasoning: bool = False
    input: list[str] = Field(default_factory=lambda: ["text"])
    cost: Price | None = None
    """`None` when the price is not known."""
    context_window: int = 128_000
    max_tokens: int = 16_384
    thinking_level_map: dict[str, str | None] | None = None
    """The provider's word for each level. `None` means that the model lacks the level."""
    headers: dict[str, str] | None = Field(default=None, repr=False)
    sampling_params: JsonObject | None = None
    sampling_params_by_thinking_level: dict[str, JsonObject] | None = None
    compat: JsonObject | None = None
    """This model's own compat flags, by their JSON names. They win over provider and family rules."""

    @property
    def ref(self) -> str:
        """`provider/id`, as `get_model` and `--model` take it."""
        return f"{self.provider}/{self.id}"

    @property
    def vision(self) -> bool:
        return "image" in self.input

    @property
    def thinking_levels(self) -> list[ThinkingLevel]:
        if not self.reasoning:
            return ["off"]
        words = self.thinking_level_map or {}
        return [n for n in THINKING_LEVELS if (words[n] is not None if n in words else n not in _OPT_IN_LEVELS)]

    def clamp_thinking(self, level: ThinkingLevel) -> ThinkingLevel:
        """`level` if the model has it, else the next one up that it has, else its highest."""
        levels = self.thinking_levels or ["off"]
        return next((n for n in THINKING_LEVELS[THINKING_LEVELS.index(level) :] if n in levels), levels[-1])
