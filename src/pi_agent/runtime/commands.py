"""The command table: what a client can ask of a runtime, by the names and JSON shapes of Pi's RPC protocol.

A command is a function. Its parameters, in camel case, are the request's fields, and its result is the reply's data.
"""

import asyncio
import base64
import inspect
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from pi_agent import compaction
from pi_agent.core.inbox import QueueMode
from pi_agent.extensions.events import Delivery, Input
from pi_agent.images import load_image
from pi_agent.resources.files import locate
from pi_agent.resources.settings import save_setting
from pi_agent.runtime.runtime import Runtime
from pi_agent.runtime.summaries import NothingDone
from pi_ai.awaiting import settled
from pi_ai.errors import PiError, did_you_mean
from pi_ai.jsonio import JsonObject
from pi_ai.messages import ImageContent
from pi_ai.model import Model, ThinkingLevel
from pi_ai.record import camel_case

COMMANDS: dict[str, Callable[..., Any]] = {}
_NULL = msgspec.Raw(b"null")  # A result of `None` means no data at all.
_F = TypeVar("_F", bound=Callable[..., Any])


def command(function: _F) -> _F:
    COMMANDS[function.__name__] = function
    return function


async def execute(runtime: Runtime, name: str, fields: JsonObject) -> Any:
    """Run a command. Raises `PiError` if it is unknown, if a field is missing or wrong, or if it fails."""
    if name not in COMMANDS:
        raise PiError(f"Unknown command: {name[:200]}.{did_you_mean(name, COMMANDS)}")
    arguments = {}
    for parameter in list(inspect.signature(COMMANDS[name]).parameters.values())[1:]:
        field = camel_case(parameter.name)
        if fields.get(field) is not None:
            try:
                arguments[parameter.name] = msgspec.convert(fields[field], parameter.annotation)
            except (msgspec.ValidationError, UnicodeError) as error:
                raise PiError(f"{name}: {field}: {error}") from None
        elif parameter.default is parameter.empty:
            raise PiError(f"{name} needs the field {field}.")
    return await settled(COMMANDS[name](runtime, **arguments))


class _Image(msgspec.Struct):
    data: str


async def _checked(runtime: Runtime, images: Sequence[_Image]) -> list[ImageContent]:
    """A damaged image in the history would have every later request refused."""
    try:
        files = [base64.b64decode(image.data) for image in images]
    except ValueError:
        raise PiError("An image's data is not base64.") from None
    return [await asyncio.to_thread(load_image, file, runtime.tool_config.image_limits()) for file in files]


def _model_json(model: Model) -> JsonObject:
    """Clients expect four numbers for the price. Headers are left out, as they may hold a key."""
    stored = {name: value for name, value in model.to_json().items() if name != "headers"}
    unknown = {} if model.cost else {"unknown": True}
    return stored | {"cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, **stored.get("cost", unknown)}}


async def _unless_blocked(move: Awaitable[str | None]) -> JsonObject:
    with suppress(NothingDone):
        text = await move
        return {"cancelled": False} if text is None else {"text": text, "cancelled": False}
    return {"cancelled": True}


# Prompting.


@command
async def prompt(
    runtime: Runtime, message: str, images: Sequence[_Image] = (), streaming_behavior: Delivery | None = None
) -> JsonObject:
    attached = await _checked(runtime, images)
    return {"disposition": await runtime.submit(message, attached, delivery=streaming_behavior, source="rpc")}


async def _queue(runtime: Runtime, message: str, images: Sequence[_Image], delivery: Delivery) -> JsonObject:
    event = Input(message, await _checked(runtime, images), "rpc", delivery)
    return {"disposition": await runtime.conversation.submit(event, may_start=False)}


@command
async def steer(runtime: Runtime, message: str, images: Sequence[_Image] = ()) -> JsonObject:
    return await _queue(runtime, message, images, "steer")


@command
async def follow_up(runtime: Runtime, message: str, images: Sequence[_Image] = ()) -> JsonObject:
    return await _queue(runtime, message, images, "followUp")


@command
async def abort(runtime: Runtime) -> None:
    runtime.abort()
    await runtime.wait()


@command
def abort_retry(runtime: Runtime) -> None:
    if run := runtime.conversation.run:
        run.retry_wait.request()


@command
def clear_queue(runtime: Runtime) -> JsonObject:
    return dict(zip(("steering", "followUp"), runtime.clear_queue(), strict=True))


@command
async def bash(runtime: Runtime, command: str, exclude_from_context: bool = False, id: Any = None) -> JsonObject:
    ran = (await runtime.shell.run(command, exclude_from_context=exclude_from_context, id=id)).to_json()
    return {
        name: ran[name] for name in ("output", "exitCode", "cancelled", "truncated", "fullOutputPath") if name in ran
    }


@command
def abort_bash(runtime: Runtime) -> None:
    runtime.shell.abort()


@command
async def compact(runtime: Runtime, custom_instructions: str | None = None) -> JsonObject:
    return await runtime.compact(custom_instructions)


# Models and modes.


def _set(runtime: Runtime, key: str, value: object) -> None:
    """Change a setting now, whatever the project's file says, and save it for the user as the original does."""
    section, _, name = key.rpartition(".")
    runtime.loader.override({section: {name: value}} if section else {name: value})
    try:
        save_setting(runtime.agent_dir / "settings.json", key, value)
    except PiError as error:
        runtime.notice(f"{key} is changed for this run only. {error}")


@command
async def set_model(runtime: Runtime, provider: str, model_id: str) -> JsonObject:
    model = runtime.client.catalog.find_model(provider, model_id)
    if model is None:
        listed = [each.id for each in runtime.client.catalog.get_models(provider)]
        raise PiError(f"Model not found: {provider}/{model_id}.{did_you_mean(model_id, listed)}")
    if not runtime.models.usable(provider):
        await runtime.client.credentials.access(model)  # Raises, saying which variable to set.
    return _model_json(await runtime.models.set(model))


@command
async def cycle_model(runtime: Runtime) -> JsonObject | msgspec.Raw:
    models = runtime.models
    if model := await models.cycle():
        return {"model": _model_json(model), "thinkingLevel": models.thinking, "isScoped": bool(models.scoped)}
    return _NULL


@command
def get_available_models(runtime: Runtime) -> JsonObject:
    return {"models": [_model_json(model) for model in runtime.models.available()]}


@command
async def set_thinking_level(runtime: Runtime, level: ThinkingLevel) -> None:
    await runtime.models.set_thinking(level)


@command
async def cycle_thinking_level(runtime: Runtime) -> JsonObject | msgspec.Raw:
    level = await runtime.models.cycle_thinking()
    return {"level": level} if level else _NULL


@command
def get_available_thinking_levels(runtime: Runtime) -> JsonObject:
    return {"levels": runtime.models.model.thinking_levels if runtime.models.model else ["off"]}


@command
def set_steering_mode(runtime: Runtime, mode: QueueMode) -> None:
    _set(runtime, "steeringMode", mode)


@command
def set_follow_up_mode(runtime: Runtime, mode: QueueMode) -> None:
    _set(runtime, "followUpMode", mode)


@command
def set_auto_compaction(runtime: Runtime, enabled: bool) -> None:
    _set(runtime, "compaction.enabled", enabled)


@command
def set_auto_retry(runtime: Runtime, enabled: bool) -> None:
    _set(runtime, "retry.enabled", enabled)


# Sessions.


@command
async def new_session(runtime: Runtime, parent_session: str | None = None) -> JsonObject:
    return await _unless_blocked(runtime.sessions.new(parent_session))


@command
async def switch_session(runtime: Runtime, session_path: str) -> JsonObject:
    return await _unless_blocked(runtime.sessions.switch(session_path))


@command
async def fork(runtime: Runtime, entry_id: str) -> JsonObject:
    return await _unless_blocked(runtime.sessions.fork(entry_id))


@command
async def clone(runtime: Runtime) -> JsonObject:
    return await _unless_blocked(runtime.sessions.clone())


@command
async def navigate_tree(
    runtime: Runtime, entry_id: str, summarize: bool = False, custom_instructions: str | None = None
) -> JsonObject:
    return await _unless_blocked(
        runtime.sessions.move_to(entry_id, summarize=summarize, instructions=custom_instructions)
    )


@command
async def set_session_name(runtime: Runtime, name: str) -> None:
    await runtime.sessions.rename(name)


@command
def export_html(runtime: Runtime, output_path: str | None = None) -> JsonObject:
    from pi_agent import export

    if not runtime.session.stats().total_messages:
        raise PiError("There is nothing to export yet.")
    return {"path": str(export.export_html(runtime.session, locate(output_path, runtime.cwd) if output_path else None))}


@command
async def reload(runtime: Runtime) -> None:
    await runtime.reload()


# State.


def _identity(runtime: Runtime) -> JsonObject:
    path = runtime.session.path
    return {**({"sessionFile": str(path)} if path else {}), "sessionId": runtime.session.id}


@command
def get_state(runtime: Runtime) -> JsonObject:
    state = {
        "model": runtime.models.model and _model_json(runtime.models.model),
        "thinkingLevel": runtime.models.thinking,
        "isStreaming": runtime.activity.kind == "run",
        "isCompacting": runtime.summaries.compacting,
        "steeringMode": runtime.inbox.steering.mode,
        "followUpMode": runtime.inbox.follow_up.mode,
        **_identity(runtime),
        "sessionName": runtime.session.name,
        "autoCompactionEnabled": runtime.settings.compaction.enabled,
        "messageCount": len(runtime.session.view().messages),
        "pendingMessageCount": len(runtime.inbox),
    }
    return {name: value for name, value in state.items() if value is not None}


@command
def get_session_stats(runtime: Runtime) -> JsonObject:
    stats, view = _identity(runtime) | runtime.session.stats().to_json(), runtime.session.view()
    if model := runtime.models.model:
        tokens = None if view.compacted and view.measured is None else compaction.context_tokens(view)
        percent = None if tokens is None else 100 * tokens / max(model.context_window, 1)
        stats["contextUsage"] = {"tokens": tokens, "contextWindow": model.context_window, "percent": percent}
    return stats


@command
def get_messages(runtime: Runtime) -> JsonObject:
    return {"messages": runtime.session.view().messages}


@command
def get_last_assistant_text(runtime: Runtime) -> JsonObject:
    replies = (message for message in reversed(runtime.session.view().messages) if message.role == "assistant")
    return {"text": next((reply.text.strip() for reply in replies if reply.text.strip()), None)}


@command
def get_fork_messages(runtime: Runtime) -> JsonObject:
    prompts = [(entry.id, entry.message) for entry in runtime.session.entries() if entry.role == "user"]
    return {"messages": [{"entryId": entry_id, "text": said.text} for entry_id, said in prompts if said and said.text]}


@command
def get_entries(runtime: Runtime, since: str | None = None) -> JsonObject:
    entries = runtime.session.entries()
    start = 0 if since is None else entries.index(runtime.sessions.entry(since)) + 1
    return {"entries": [entry.to_json() for entry in entries[start:]], "leafId": runtime.session.leaf_id}


@command
def get_tree(runtime: Runtime) -> JsonObject:
    return {"tree": runtime.session.tree().to_json(), "leafId": runtime.session.leaf_id}


@command
def get_commands(runtime: Runtime) -> JsonObject:
    added = [
        {"name": name, "description": each.description, "source": "extension", "sourceInfo": extension.source}
        for extension in runtime.host.loaded
        for name, each in extension.commands.items()
    ]
    return {"commands": added + runtime.resources.commands()}
