"""`settings.json`: the user's, a trusted project's on top of it, and what they mean together.

The files are shared with the original Pi, so a key that is not listed here is ignored when read and kept when saved.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from pi_agent.core.inbox import QueueMode
from pi_ai import userfiles
from pi_ai.catalog.rules import merged
from pi_ai.errors import ConfigError
from pi_ai.jsonio import JsonObject
from pi_ai.model import ThinkingLevel

Kind = Literal["extensions", "skills", "prompts", "themes"]
KINDS: tuple[Kind, ...] = ("extensions", "skills", "prompts", "themes")
Count = Annotated[int, msgspec.Meta(ge=0)]

DEFAULT_TOOLS = ("read", "bash", "edit", "write")
RESERVE_TOKENS = 16_384
KEEP_RECENT_TOKENS = 20_000
_USER_ONLY = ("defaultProjectTrust", "httpProxy")  # A project may neither vouch for itself nor reroute the keys.


class _Section(msgspec.Struct, frozen=True, rename="camel"):
    pass


class CodemodeSettings(_Section, frozen=True):
    mode: Literal["on", "only"] = "on"
    inline_budget: Count = 0


class CompactionOverride(_Section, frozen=True):
    reserve_tokens: Count | None = None
    keep_recent_tokens: Count | None = None


class CompactionSettings(_Section, frozen=True):
    enabled: bool = True
    reserve_tokens: Count = RESERVE_TOKENS
    keep_recent_tokens: Count = KEEP_RECENT_TOKENS
    model_overrides: dict[str, CompactionOverride] = msgspec.field(default_factory=dict)

    def for_model(self, ref: str) -> "CompactionSettings":
        """These settings with the overrides for `provider/id` applied."""
        override = msgspec.structs.asdict(self.model_overrides.get(ref, CompactionOverride()))
        return msgspec.structs.replace(self, **{key: value for key, value in override.items() if value is not None})


class BranchSummarySettings(_Section, frozen=True):
    skip_prompt: bool = False


class ImageSettings(_Section, frozen=True):
    auto_resize: bool = True
    block_images: bool = False


class ProviderRetrySettings(_Section, frozen=True):
    timeout_ms: Count | None = None
    max_retries: Count = 0
    max_retry_delay_ms: Count = 60_000


class RetrySettings(_Section, frozen=True):
    enabled: bool = True
    max_retries: Count = 3
    base_delay_ms: Count = 2_000
    max_agent_delay_ms: Count = 60_000
    provider: ProviderRetrySettings = ProviderRetrySettings()


class PackageEntry(_Section, frozen=True):
    """A package with a filter for each kind of resource. `None` lets everything through, an empty filter nothing."""

    source: str
    autoload: bool = True
    extensions: tuple[str, ...] | None = None
    skills: tuple[str, ...] | None = None
    prompts: tuple[str, ...] | None = None
    themes: tuple[str, ...] | None = None


class Settings(_Section, frozen=True):
    default_provider: str | None = None
    default_model: str | None = None
    default_thinking_level: ThinkingLevel = "medium"
    model_thinking_levels: dict[str, ThinkingLevel] = msgspec.field(default_factory=dict)
    thinking_budgets: dict[str, Count] = msgspec.field(default_factory=dict)
    enabled_models: tuple[str, ...] = ()
    fallback_models: tuple[str, ...] = ()
    max_cost: Annotated[float, msgspec.Meta(ge=0)] | None = None
    """US dollars."""
    foreign_thinking: Literal["text", "drop"] = "text"

    hide_thinking_block: bool = False
    steering_mode: QueueMode = "one-at-a-time"
    follow_up_mode: QueueMode = "one-at-a-time"
    external_editor: str | None = None
    double_escape_action: Literal["tree", "fork", "none"] = "tree"
    tree_filter_mode: Literal["default", "no-tools", "user-only", "labeled-only", "all"] = "default"
    theme: str = "system"
    quiet_startup: bool | Literal["header"] = False

    default_project_trust: Literal["ask", "always", "never"] = "ask"
    default_tools: tuple[str, ...] = DEFAULT_TOOLS
    """From `load_settings` these are plain names: every `+name` and `-name` has been applied."""
    codemode: CodemodeSettings = CodemodeSettings()
    images: ImageSettings = ImageSettings()
    shell_path: str | None = None
    shell_command_prefix: str | None = None

    session_dir: str | None = None
    compaction: CompactionSettings = msgspec.field(default_factory=CompactionSettings)
    branch_summary: BranchSummarySettings = BranchSummarySettings()

    http_proxy: str | None = None
    http_idle_timeout_ms: Count | Literal["disabled"] = 300_000
    retry: RetrySettings = RetrySettings()

    enable_skill_commands: bool = True
    # The paths in these lists are relative to the file that holds them, so `load_resources` reads each file's own.
    packages: tuple[str | PackageEntry, ...] = ()
    extensions: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()

    @property
    def idle_timeout_s(self) -> float | None:
        """How long a provider may stay silent. `None` means for ever."""
        limit_ms = (
            self.http_idle_timeout_ms if self.retry.provider.timeout_ms is None else self.retry.provider.timeout_ms
        )
        return None if limit_ms == "disabled" or limit_ms == 0 else limit_ms / 1000


def project_dir(cwd: Path) -> Path | None:
    """The project's `.pi` folder, which need not exist. `None` in the home folder, where `.pi` is the user's own."""
    return None if is_home(cwd) else cwd / ".pi"


def is_home(folder: Path) -> bool:
    try:
        return folder.samefile(Path.home())
    except OSError:
        return False


def load_settings(agent_dir: Path, cwd: Path, trusted: bool, overrides: JsonObject | None = None) -> Settings:
    """The user's settings, then a trusted project's, then `overrides`. Objects merge key by key."""
    layers = [_read(agent_dir / "settings.json")]
    if trusted and (folder := project_dir(cwd)):
        layers.append({key: value for key, value in _read(folder / "settings.json").items() if key not in _USER_ONLY})
    layers.append(_checked(overrides or {}, "Settings overrides"))

    if not any(layers):
        return Settings()

    together: JsonObject = {}
    tools: tuple[str, ...] = DEFAULT_TOOLS
    for layer in layers:
        together = merged(together, layer)
        if "defaultTools" in layer:
            tools = select_tools(tools, layer["defaultTools"])
    lists = {key: [entry for layer in layers for entry in layer.get(key, ())] for key in ("packages", *KINDS)}
    return _convert(together | lists | {"defaultTools": tools})


def read_settings(folder: Path) -> Settings:
    """What the `settings.json` in `folder` says by itself."""
    return _convert(_read(folder / "settings.json"))


def misspelled_keys(path: Path) -> list[str]:
    """A notice for each key such as `max_cost`, which would be ignored as unknown although its meaning is plain."""
    slips = _slips(userfiles.read_json(path), Settings())
    return [f"{path}: {written} has no effect. Write it as {meant}." for written, meant in slips]


def _slips(data: JsonObject, section: _Section) -> Iterator[tuple[str, str]]:
    defaults = dict(zip(section.__struct_encode_fields__, msgspec.structs.astuple(section), strict=True))
    spellings = {key.lower(): key for key in defaults}
    for key, value in data.items():
        meant = spellings.get(key.replace("_", "").replace("-", "").lower(), key)
        if meant != key:
            yield key, meant
        elif isinstance(value, dict) and isinstance(defaults.get(key), _Section):
            yield from _slips(value, defaults[key])


def select_tools(inherited: Iterable[str], entries: Iterable[str]) -> tuple[str, ...]:
    """Apply a list such as `defaultTools`: plain names replace the selection, then `+name` and `-name` change it."""
    entries = list(entries)
    plain = [entry for entry in entries if not entry.startswith(("+", "-"))]
    chosen = dict.fromkeys(plain if plain or not entries else inherited)
    for entry in entries:
        if entry.startswith("+"):
            chosen[entry[1:]] = None
        elif entry.startswith("-"):
            chosen.pop(entry[1:], None)
    return tuple(chosen)


def save_setting(path: Path, key: str, value: object) -> None:
    """Set a key such as `compaction.enabled` in a settings file, or remove it if `value` is `None`."""
    *sections, name = key.split(".")

    def change(data: JsonObject) -> None:
        section = data
        for part in sections:
            if section.get(part) is None:
                section[part] = {}
            section = section[part]
            if not isinstance(section, dict):
                raise ConfigError(f"{path}: {part}: expected an object in braces.")
        if value is None:
            section.pop(name, None)
        else:
            section[name] = value
        _checked(data, str(path))  # Never save what the next start would refuse.

    userfiles.update_json(path, change)


def _convert(data: JsonObject) -> Settings:
    return msgspec.convert(data, Settings) if data else Settings()  # The first conversion compiles the types.


def _read(path: Path) -> JsonObject:
    return _checked(userfiles.read_json(path), str(path))


def _checked(data: JsonObject, origin: str) -> JsonObject:
    """Each layer is checked before merging, as only then can an error name the file."""
    try:
        cleaned: JsonObject = _as_javascript_reads(data)
        _convert(cleaned)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).rpartition(" - at `$.")
        raise ConfigError(f"{origin}: {key.rstrip('`')}: {problem}.") from None
    except RecursionError:
        raise ConfigError(f"{origin}: the values are nested too deeply.") from None
    return cleaned


def _as_javascript_reads(value: Any) -> Any:
    """To the original, a null is an absent key and `3e5` is a whole number."""
    if isinstance(value, dict):
        return {key: _as_javascript_reads(item) for key, item in value.items() if item is not None}
    return int(value) if isinstance(value, float) and value.is_integer() else value
