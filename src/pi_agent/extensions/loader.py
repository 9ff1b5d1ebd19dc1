"""Turns the extensions that discovery found into their `setup` functions."""

import importlib
import itertools
import sys
from collections.abc import Callable
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType

from pi_agent.extensions.api import ExtensionAPI
from pi_agent.extensions.host import Host
from pi_agent.resources import Found, SourceInfo
from pi_ai.errors import PiError

Setup = Callable[[ExtensionAPI], object]
_loads = itertools.count()
_COMPILED = (ExtensionFileLoader, EXTENSION_SUFFIXES)


async def load_extensions(host: Host, inline: tuple[Setup, ...] = ()) -> None:
    """Built-in ones first, so that the user's can replace their tools."""
    resources = host.resources
    for name in resources.builtin_extensions:
        source = SourceInfo(f"builtin:{name}", "builtin", "temporary", "top-level")
        await host.load(source, partial(_from_module, f"pi_agent.builtin.{name.replace('-', '_')}"))
    for found in resources.entry_points + resources.extensions:
        await host.load(found.source_info, partial(_from_found, found))
    for setup in inline:
        source = SourceInfo(f"sdk:{getattr(setup, '__name__', 'setup')}", "sdk", "temporary", "top-level")
        await host.load(source, partial(lambda given: given, setup))


def _from_found(found: Found) -> Setup:
    sys.path += [str(folder) for folder in found.import_paths if str(folder) not in sys.path]
    return _from_module(found.entry_point) if found.entry_point else _from_path(found.path)


def _from_module(reference: str) -> Setup:
    module, _, function = reference.partition(":")
    return _setup_in(importlib.import_module(module), function or "setup")


def _from_path(path: Path) -> Setup:
    """Each load is a new module, so that neither a reload nor a second runtime meets the state of the last."""
    name = f"pi_extension_{next(_loads)}"
    file = path / "__init__.py" if path.is_dir() else path
    spec = spec_from_file_location(name, file, loader=_FreshLoader(name, str(file)))
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    for folder in {source.parent for source in path.glob("**/*.py")}:
        sys.path_importer_cache[str(folder)] = FileFinder(str(folder), (_FreshLoader, [".py"]), _COMPILED)
    spec.loader.exec_module(module)
    return _setup_in(module, "setup")


class _FreshLoader(SourceFileLoader):
    """Cached bytecode is judged by size and whole seconds, which misses a quick edit. It also litters the project."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _setup_in(module: object, name: str) -> Setup:
    setup: Setup | None = getattr(module, name, None)
    if not callable(setup):
        raise PiError(f"there is no `def {name}(pi)`.")
    return setup
