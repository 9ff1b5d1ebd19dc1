"""The exact request that a history would become, with no network and no secrets."""

from typing import NamedTuple, Unpack

from pi_ai import wire
from pi_ai.auth import Credentials
from pi_ai.catalog import Catalog, default_catalog
from pi_ai.client import Prompt, as_context
from pi_ai.model import Model
from pi_ai.options import Options, Request
from pi_ai.transform import Repair


class Preview(NamedTuple):
    request: Request
    """As the protocol builds it, before credentials and `on_request`."""
    repairs: list[Repair]


def preview(
    model: Model | str, context: Prompt, *, catalog: Catalog | None = None, **options: Unpack[Options]
) -> Preview:
    """What `stream` would send for the same arguments, and each repair made to the history on the way."""
    catalog = catalog or default_catalog()
    access = Credentials(catalog, None).placeholder(catalog.as_model(model))
    call = wire.prepare(*catalog.resolve(access.model), as_context(context), options)
    request = wire.get_protocol(call.model.api).build_request(call)
    return Preview(request, call.repairs)
