"""Finding models: by what they can do, and by a few typed letters."""

import re
from collections.abc import Iterable
from typing import TypedDict

from pi_ai.model import Model, ThinkingLevel

_MAX_QUERY_CHARACTERS = 200


class Filters(TypedDict, total=False):
    min_context: int
    max_price: float | None
    """US dollars per million input tokens. No unknown price is within it."""
    vision: bool | None
    thinking: bool | ThinkingLevel | None
    """Whether the model thinks, or a level that it must have."""


def filtered(
    models: Iterable[Model],
    *,
    min_context: int = 0,
    max_price: float | None = None,
    vision: bool | None = None,
    thinking: bool | ThinkingLevel | None = None,
) -> list[Model]:
    def thinks_as_asked(model: Model) -> bool:
        return thinking in model.thinking_levels if isinstance(thinking, str) else thinking in (None, model.reasoning)

    return [
        model
        for model in models
        if model.context_window >= min_context
        and (max_price is None or (model.cost is not None and model.cost.input <= max_price))
        and vision in (None, model.vision)
        and thinks_as_asked(model)
    ]


class ModelSearch:
    """Make one for a list of models, then call it on every key press."""

    def __init__(self, models: Iterable[Model]) -> None:
        self._entries = [(f"{model.ref} {model.name}".lower(), model.ref.lower(), model) for model in models]

    def __call__(self, query: str) -> list[Model]:
        """The models that contain every word. If none does, those whose `provider/id` has each word's letters in order.

        Exact ids come first; otherwise the given order is kept.
        """
        query = query[:_MAX_QUERY_CHARACTERS].strip().lower()
        whole = scattered = self._entries
        for word in query.split():
            whole = [entry for entry in whole if word in entry[0]]
        for word in () if whole else query.split():
            # Each step stops at the next wanted letter and never goes back, so a miss takes linear time.
            letters = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word)))
            scattered = [entry for entry in scattered if letters.match(entry[1])]
        best_first = sorted(whole or scattered, key=lambda entry: not f"/{entry[1]}".endswith(f"/{query}"))
        return [model for _, _, model in best_first]
