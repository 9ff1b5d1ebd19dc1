"""From what the user typed to a model. A provider is chosen for them only when their credentials point to it alone.

`usable` says whether a provider has credentials. A local server that a pattern names is asked for its models on the
spot, which blocks; see `Catalog.needs_discovery`.
"""

import os
import re
from collections.abc import Callable, Iterable

import msgspec

from pi_ai.catalog import Catalog, Provider
from pi_ai.catalog.rules import matches_glob
from pi_ai.errors import PiError, did_you_mean
from pi_ai.model import THINKING_LEVELS, Model, ThinkingLevel

Usable = Callable[[str], bool]

_MAX_PATTERN_CHARACTERS = 2048  # The longest ids are Bedrock's ARNs, which have this limit.
_MAX_NAMED = 5


class Selection(msgspec.Struct, frozen=True):
    model: Model
    thinking: ThinkingLevel | None = None
    notice: str | None = None


def select_model(catalog: Catalog, pattern: str, *, provider: str | None = None, usable: Usable) -> Selection:
    """The model for `--model`: `[provider/]id[:level]`, where the id may be part of an id or name."""
    pattern = pattern.strip()
    if len(pattern) > _MAX_PATTERN_CHARACTERS:
        raise PiError(f"A model's name can have at most {_MAX_PATTERN_CHARACTERS} characters.")
    if provider:
        named = _provider_called(catalog, provider) or catalog.require_provider(provider)
        whole_id = catalog.find_model(named.id, pattern)  # Some ids begin with their provider's name.
        return _within(catalog, named, pattern if whole_id else pattern.removeprefix(f"{named.id}/"))
    prefix, slash, rest = pattern.partition("/")
    if not (slash and (owner := _provider_called(catalog, prefix))):
        return _anywhere(catalog, pattern, usable)
    found = _within(catalog, owner, rest)
    if found.notice and not usable(owner.id):  # The prefix may be part of the id, as in Groq's openai/gpt-oss-120b.
        elsewhere, level = _matches(catalog.models_of(_pickable(catalog, usable)), pattern, exact=True)
        if len(elsewhere) == 1:
            return Selection(elsewhere[0], level)
    return found


def default_model(catalog: Catalog, usable: Usable) -> Model:
    """The default model of the most preferred provider that may be picked."""
    for provider in catalog.providers():
        if _may_pick(provider) and usable(provider.id):
            model = catalog.find_model(provider.id, provider.default_model or "")
            if model := model or next(iter(catalog.models_of([provider])), None):
                return model
    providers = catalog.providers()
    keys = [each.key_variables[-1] for each in providers if each.rank and each.key_variables][:_MAX_NAMED]
    message = f"No model is set up. Set a key such as {', '.join(keys)}; or run `pi auth login <provider>`."
    if unpicked := [each.id for each in providers if each.needs_key and not _may_pick(each) and usable(each.id)]:
        message += f" There are credentials for {_some(unpicked)}, which is used only if you name it with --model."
    raise PiError(message)


def usable_models(catalog: Catalog, usable: Usable) -> list[Model]:
    """The models of every provider with credentials. Those of a local server appear once it has been named."""
    return catalog.models_of(provider for provider in catalog.providers() if usable(provider.id))


def scoped_models(catalog: Catalog, patterns: Iterable[str], usable: Usable) -> list[Selection]:
    """The usable models for `--models`, in order. A pattern that matches none adds to `catalog.notices`."""
    scope: dict[str, Selection] = {}
    for pattern in filter(None, map(str.strip, patterns)):
        found = _scoped(catalog, pattern, usable)
        if not found:
            catalog.tell(f'No model with credentials matches "{pattern}".')
        for selection in found:
            scope.setdefault(selection.model.ref, selection)
    return list(scope.values())


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def _scoped(catalog: Catalog, pattern: str, usable: Usable) -> list[Selection]:
    prefix, slash, rest = pattern.partition("/")
    owner = _provider_called(catalog, prefix) if slash else None
    if owner and usable(owner.id):
        models, wanted = catalog.get_models(owner.id), rest
    else:
        owner, models, wanted = None, catalog.models_of(_pickable(catalog, usable)), pattern
    if is_glob(wanted):
        glob, level = _split_level(wanted)
        return [Selection(m, level) for m in models if matches_glob(m.id, [glob]) or matches_glob(m.ref, [glob])]
    if owner:
        return [_within(catalog, owner, wanted)]
    found, level = _matches(models, wanted)
    notice = f'"{pattern}" is offered by {_some([m.provider for m in found])}; each was added.' if found[1:] else None
    return [Selection(model, level, None if position else notice) for position, model in enumerate(found)]


def _within(catalog: Catalog, provider: Provider, pattern: str) -> Selection:
    model_id, level = _split_level(pattern)
    if not model_id:
        raise PiError(f"Name a model of {provider.id}. `pi --list-models {provider.id}` shows them.")
    if model := catalog.find_model(provider.id, pattern):
        return Selection(model)
    if model := catalog.find_model(provider.id, model_id):
        return Selection(model, level)
    if found := _matches(catalog.models_of([provider]), pattern)[0]:
        return Selection(found[0], level)
    stem, _, suffix = pattern.rpartition(":")
    # Other words after a colon, such as `:free` or `:8b`, belong to the id.
    slips = [name for name in THINKING_LEVELS if len(set(name) ^ set(suffix)) <= 2]
    if not level and catalog.find_model(provider.id, stem) and (hint := did_you_mean(suffix, slips)):
        raise PiError(f'Unknown thinking level "{suffix}".{hint}')
    model, notice = catalog.guess_model(provider.id, model_id)
    return Selection(model, level, notice)


def _anywhere(catalog: Catalog, pattern: str, usable: Usable) -> Selection:
    if not _split_level(pattern)[0]:
        raise PiError("Name a model. `pi --list-models` shows them.")
    found, level = _matches(catalog.models_of(_pickable(catalog, usable)), pattern)
    if len(found) == 1:
        return Selection(found[0], level)
    if found:
        raise PiError(f'Several providers offer "{pattern}". Name one, or use --provider: {_refs(found)}.')
    everything = catalog.get_models()
    found, level = _matches(everything, pattern)
    if len(found) == 1 and _may_pick(catalog.require_provider(found[0].provider)):
        return Selection(found[0], level)  # The call will say which key it lacks.
    prefix, slash, _ = pattern.partition("/")
    if found:
        found.sort(key=lambda model: not usable(model.provider))
        variables = catalog.require_provider(found[0].provider).key_variables
        advice = f"Set {variables[-1]}, or name" if variables and not usable(found[0].provider) else "Name"
        raise PiError(f'No provider can be picked for "{pattern}". {advice} one of: {_refs(found)}.')
    if slash:
        hint = did_you_mean(prefix.lower(), (provider.id for provider in catalog.providers()))
        raise PiError(f'Unknown provider "{prefix}" in "{pattern}".{hint or " Add it to models.json."}')
    hint = did_you_mean(pattern.lower(), {model.id for model in everything}, limit=3)
    raise PiError(f'No model matches "{pattern}".{hint or " `pi --list-models` shows them."}')


def _matches(models: list[Model], pattern: str, *, exact: bool = False) -> tuple[list[Model], ThinkingLevel | None]:
    """Each provider's best match of the closest kind. An id may end like a level, so the whole pattern goes first."""
    stem, level = _split_level(pattern)
    whole, text = pattern.lower(), stem.lower()
    if found := [model for model in models if model.id.lower() == whole]:
        return found, None
    kinds: list[Callable[[Model], bool]] = [
        lambda model: model.id.lower() == text,
        lambda model: model.id.lower().endswith(f"/{text}"),
        lambda model: text in model.id.lower() or text in model.name.lower(),
    ]
    for kind in kinds[:1] if exact else kinds:
        by_provider: dict[str, list[Model]] = {}
        for model in filter(kind, models):
            by_provider.setdefault(model.provider, []).append(model)
        if by_provider:
            return [max(candidates, key=_recency) for candidates in by_provider.values()], level
    return [], level


def _recency(model: Model) -> tuple[bool, list[int], int]:
    """An alias comes before a dated snapshot, a higher version before a lower, a plain id before its variants."""
    dated = re.search(r"\d{4}-?\d\d-?\d\d|\d\d-\d{4}", model.id)
    version = re.findall(r"(?<!\d)\d{1,2}(?![\db])", model.id.lower())  # Not a year, nor a size such as 70b.
    return not dated, list(map(int, version)), -len(model.id)


def _split_level(pattern: str) -> tuple[str, ThinkingLevel | None]:
    stem, colon, suffix = pattern.rpartition(":")
    level = next((level for level in THINKING_LEVELS if colon and level == suffix.lower()), None)
    return (stem, level) if level else (pattern, None)


def _provider_called(catalog: Catalog, name: str) -> Provider | None:
    return catalog.provider(name) or catalog.provider(name.lower())


def _may_pick(provider: Provider) -> bool:
    """A shared variable does not say which of its providers the key is for."""
    return provider.pick_unasked and not any(map(os.environ.get, provider.shared_variables))


def _pickable(catalog: Catalog, usable: Usable) -> list[Provider]:
    return [provider for provider in catalog.providers() if _may_pick(provider) and usable(provider.id)]


def _refs(models: list[Model]) -> str:
    return _some([model.ref for model in models])


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + (f" and {len(names) - _MAX_NAMED} more" if names[_MAX_NAMED:] else "")
