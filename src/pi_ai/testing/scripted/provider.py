"""The scripted provider itself: its script, what it has received, and the models that point at it."""

import asyncio
import base64
import itertools
import json
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from pi_ai.model import Model
from pi_ai.testing.scripted.dialect import Answer, Error
from pi_ai.testing.scripted.dialects import APIS, DIALECTS
from pi_ai.testing.scripted.judge import Notary, UnreadableRequestError, broken_rules, read_request
from pi_ai.testing.scripted.received import Received
from pi_ai.testing.scripted.server import Server, Stream
from pi_ai.testing.scripted.steps import (
    Block,
    Call,
    Cut,
    Fail,
    FailInStream,
    Respond,
    Stall,
    Step,
    Stop,
    StopKind,
    Tokens,
    fail,
    respond,
    say,
    usage,
)

Script = Step | str | Callable[[Received], "Script"] | Sequence["Script"]
"""A step, a string to say, a function of the request that gives a script, or several of these in order."""

_ACCOUNT_CLAIM = json.dumps({"https://api.openai.com/auth": {"chatgpt_account_id": "scripted-account"}})


class ScriptedProvider:
    """A real HTTP server on a loopback port, served by threads, for sync and async tests and for subprocesses.

    ```python
    with ScriptedProvider() as provider:
        provider.will(think("Easy."), say("Hello"))
        message = await pi_ai.complete(provider.model("anthropic-messages"), "Hi", api_key=provider.api_key)
    ```
    """

    api_key = f"sk-scripted.{base64.urlsafe_b64encode(_ACCOUNT_CLAIM.encode()).decode().rstrip('=')}.signature"
    """Any key is accepted. This one suits every protocol: Codex reads an account id from its key."""

    def __init__(self, *, context_window: int | None = None, soft_rules: bool = True) -> None:
        self.context_window = context_window
        """A request with more `tokens` than this gets the protocol's overflow error."""
        self.soft_rules = soft_rules
        """Whether to enforce the rules that only some hosts of a protocol have."""
        self.requests: list[Received] = []
        self.refusals: list[str] = []
        """Why requests were refused, each as `api: reason`. A refused request uses up no reply."""
        self._replies: deque[Script] = deque()
        self._fallback: Script = fail("invalid_request", "The scripted provider has no reply left.")
        self._notary = Notary()
        self._serials = itertools.count(1)

    def __enter__(self) -> Self:
        self._server = Server(self._respond)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._server.stop()

    def will(self, *steps: Script) -> Self:
        """Queue one reply. Chain calls for several: `provider.will(call("ls")).will("Done.")`."""
        self._replies.append(steps)
        return self

    def always(self, *steps: Script) -> Self:
        """Set the reply for when the queue is empty."""
        self._fallback = steps
        return self

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    @property
    def open_responses(self) -> int:
        """How many replies are stalled with their client still connected."""
        return len(self._server.stalled)

    @property
    def open_connections(self) -> int:
        return len(self._server.connections)

    @property
    def signatures(self) -> list[str]:
        """Those issued so far, oldest first."""
        return list(self._notary.issued)

    def model(self, api: str = "openai-completions", **fields: Any) -> Model:
        """A model that is served here, and that thinks and sees unless `fields` say otherwise."""
        provider = fields.setdefault("provider", f"scripted-{api}")
        defaults = {"id": DIALECTS[api].model, "reasoning": True, "input": ["text", "image"]}
        return Model.model_validate(defaults | {"api": api, "base_url": f"{self.url}/{api}/{provider}"} | fields)

    def write_models_json(self, agent_dir: Path, models: Iterable[Model] | None = None) -> None:
        """Make these models, by default `model(api)` for every protocol, known to `pi` under their `ref`."""
        providers: dict[str, Any] = {}
        for model in map(self.model, APIS) if models is None else models:
            settings = {"api": model.api, "baseUrl": model.base_url, "apiKey": self.api_key, "models": []}
            entry = model.model_dump(by_alias=True, exclude_unset=True, exclude={"provider"})
            providers.setdefault(model.provider, settings)["models"].append(entry)
        agent_dir.mkdir(parents=True, exist_ok=True)
        (agent_dir / "models.json").write_text(json.dumps({"providers": providers}, indent=2), encoding="utf-8")

    def wait_for(self, condition: Callable[[], object], timeout_s: float = 20) -> None:
        """Block until the condition holds. The server learns of a request or a hang-up a moment after the client."""
        deadline = time.monotonic() + timeout_s
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The condition did not come true in {timeout_s} s.")
            time.sleep(0.002)

    async def until(self, condition: Callable[[], object], timeout_s: float = 20) -> None:
        """`wait_for`, without blocking the event loop."""
        await asyncio.to_thread(self.wait_for, condition, timeout_s)

    def objections(self, request: Received) -> list[str]:
        """Every reason to refuse this request."""
        return [*broken_rules(request, soft_rules=self.soft_rules), *self._notary.objections(request)]

    def _respond(self, path: str, headers: dict[str, str], content: bytes) -> Respond | Stream:
        try:
            request = read_request(path, headers, content)
        except UnreadableRequestError as error:
            self.refusals.append(str(error))
            return respond(400, json.dumps({"error": {"message": str(error)}}))
        steps = list(_steps(self._script_for(request), request))
        self.requests.append(request)
        for step in steps:
            if isinstance(step, Respond):
                return step
            if isinstance(step, Fail):
                return self._http_error(step, request)
        return Stream(DIALECTS[request.api].content_type, list(self._moves(steps, request)))

    def _script_for(self, request: Received) -> Script:
        if objections := self.objections(request):
            self.refusals += [f"{request.api}: {objection}" for objection in objections]
            return fail("invalid_request", objections[0])
        if self.context_window is not None and request.tokens > self.context_window:
            return fail("overflow")
        try:
            return self._replies.popleft()
        except IndexError:
            return self._fallback

    def _error(self, step: Fail | FailInStream, request: Received) -> Error:
        error = DIALECTS[request.api].errors[step.kind]
        limit = self.context_window or 128_000
        usual = error.message.format(tokens=max(request.tokens, limit + 1), limit=limit)
        return replace(error, message=step.message or usual)

    def _http_error(self, step: Fail, request: Received) -> Respond:
        dialect, error = DIALECTS[request.api], self._error(step, request)
        headers = {"content-type": "application/json", **step.headers}
        if dialect.error_code_header:
            headers[dialect.error_code_header] = error.code
        return respond(error.status, json.dumps(dialect.error_body(error)), headers)

    def _answer(self, steps: list[Step], request: Received) -> Answer:
        blocks: list[Block] = [step for step in steps if isinstance(step, Block)]
        counted = usage(request.tokens, sum(len(piece) for block in blocks for piece in block.pieces) // 4 + 1)
        natural: StopKind = "toolUse" if any(isinstance(block, Call) for block in blocks) else "stop"
        return Answer(
            request,
            blocks,
            tokens=next((step for step in steps if isinstance(step, Tokens)), counted),
            reason=next((step.reason for step in steps if isinstance(step, Stop)), natural),
            new_id=lambda: f"{next(self._serials):09}",
            sign=partial(self._notary.sign, request),
        )

    def _moves(self, steps: list[Step], request: Received) -> Iterator[bytes | Stall | Cut]:
        dialect = DIALECTS[request.api]
        frames = dialect.stream(self._answer(steps, request))
        early = [step for step in steps if isinstance(step, Stall | Cut) and step.before_headers]
        yield from early
        yield from iter(frames.__next__, None)
        for step in steps:
            if isinstance(step, Block):
                yield from iter(frames.__next__, None)
            elif isinstance(step, Stall | Cut) and not step.before_headers:
                yield step
            elif isinstance(step, FailInStream):
                yield dialect.error_frame(self._error(step, request))
                return
        yield from filter(None, frames)


def _steps(script: Script, request: Received) -> Iterator[Step]:
    if isinstance(script, str):
        yield say(script)
    elif isinstance(script, Step):
        yield script
    elif callable(script):
        yield from _steps(script(request), request)
    else:
        for item in script:
            yield from _steps(item, request)
