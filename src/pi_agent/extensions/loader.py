"""Turns the extensions that discovery found into their `setup` functions, and loads them in order."""

from functools import partial
from importlib import import_module
from itertools import groupby

from pi_agent.extensions import imports
from pi_agent.extensions.host import Host, Setup
from pi_agent.extensions.registrations import Extension
from pi_agent.resources import Found, SourceInfo
from pi_ai.errors import PiError

__all__ = ["Setup", "load_extensions"]


async def load_extensions(host: Host, inline: tuple[Setup, ...] = ()) -> None:
    """From the lowest precedence to the highest, because a tool or a command replaces any earlier one of its name."""
    resources = host.resources
    for name in resources.builtin_extensions:
        await host.load(SourceInfo(f"builtin:{name}", "builtin", "temporary", "top-level"), partial(_builtin, name))
    for found in _lowest_first(resources.extensions + resources.entry_points):
        await host.load(found.source_info, partial(_from_found, found))
    for setup in inline:
        source = SourceInfo(f"sdk:{getattr(setup, '__name__', 'setup')}", "sdk", "temporary", "top-level")
        await host.load(source, partial(lambda given, _: given, setup))


def _lowest_first(found: list[Found]) -> list[Found]:
    """Discovery lists the places from the highest down. Within one place, the order stays."""
    places = groupby(found, lambda each: (each.source_info.scope, each.source_info.source))
    return [each for place in reversed([list(group) for _, group in places]) for each in place]


def _builtin(name: str, _: Extension) -> Setup:
    return _setup_in(import_module(f"pi_agent.builtin.{name.replace('-', '_')}"))


def _from_found(found: Found, extension: Extension) -> Setup:
    imports.add_dependencies(found.import_paths, extension.imports)
    if found.entry_point is None:
        return _setup_in(imports.import_path(found.path, extension.imports))
    module, _, function = found.entry_point.partition(":")
    return _setup_in(imports.import_installed(module), function or "setup")


def _setup_in(module: object, name: str = "setup") -> Setup:
    setup: Setup | None = getattr(module, name, None)
    if not callable(setup):
        raise PiError(f"There is no `def {name}(pi)`. If this file is only a helper, start its name with `_`.")
    return setup
