"""Token counts into money."""

from collections.abc import Iterable, Mapping

from pi_ai.messages import Cost, Usage
from pi_ai.model import Model, Rates

_PARTS = ("input", "output", "cache_read", "cache_write")
_HOUR_WRITE_FACTOR = 2  # A cache entry kept for an hour costs twice the input rate.


def priced(model: Model, counts: Mapping[str, int], billed_usd: float | None = None, factor: float = 1) -> Usage:
    """The usage with these counts, at `factor` times the model's prices. A billed figure, if any, is the total."""
    fresh, output, read, written = (counts.get(part, 0) for part in _PARTS)
    cost: dict[str, float] = {}
    if (price := model.cost) and min(price.input, price.output) >= 0:  # Routers list -1 for a price that varies.
        reached = [tier for tier in price.tiers or () if fresh + read + written > tier.input_tokens_above]
        rates: Rates = max(reached, key=lambda tier: tier.input_tokens_above) if reached else price
        read_rate = _first_known(rates.cache_read, price.cache_read, rates.input)
        write_rate = _first_known(rates.cache_write, price.cache_write, rates.input)
        for_an_hour = min(written, counts.get("cache_write_1h", 0))
        writing = (written - for_an_hour) * write_rate + for_an_hour * rates.input * _HOUR_WRITE_FACTOR
        amounts = (fresh * rates.input, output * rates.output, read * read_rate, writing)
        cost = {part: amount * factor / 1e6 for part, amount in zip(_PARTS, amounts, strict=True)}
        cost["total"] = sum(cost.values())
    if billed_usd is not None:
        cost |= {"total": billed_usd, "total_from_provider": True}
    total_tokens = fresh + output + read + written
    return Usage.model_validate({**counts, "total_tokens": total_tokens, "cost": cost or {"unknown": True}})


def _first_known(*rates: float | None) -> float:
    return next((rate for rate in rates if rate is not None and rate >= 0), 0)


def total_usage(usages: Iterable[Usage]) -> Usage:
    """The sum. Its cost is marked unknown if that of any call that used tokens is."""
    spent = list(usages)
    counts = {part: sum(getattr(usage, part) for usage in spent) for part in _PARTS}
    amounts = {part: sum(getattr(usage.cost, part) for usage in spent) for part in (*_PARTS, "total")}
    unknown = any(usage.cost.unknown and usage.total_tokens for usage in spent) or None
    return Usage(**counts, total_tokens=sum(counts.values()), cost=Cost.model_validate(amounts | {"unknown": unknown}))
