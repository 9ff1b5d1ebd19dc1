"""Every provider and model that we know of, as data. Files are read on first use, one provider at a time."""

from typing import TYPE_CHECKING

from pi_ai.catalog.provider import Provider
from pi_ai.catalog.registry import Catalog, default_catalog, get_model, get_models

if TYPE_CHECKING:
    from pi_ai.catalog.ids import ModelId, ProviderId

__all__ = ["Catalog", "ModelId", "Provider", "ProviderId", "default_catalog", "get_model", "get_models"]


def __getattr__(name: str) -> object:
    if name in ("ModelId", "ProviderId"):  # Thousands of literals, which only type checkers usually want.
        from pi_ai.catalog import ids

        return getattr(ids, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
