"""How input becomes a run or joins one, and how the agent comes to rest."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from pi_agent.extensions.context import Disposition
from pi_agent.extensions.events import Delivery, Input
from pi_agent.extensions.lifecycle import AgentSettled
from pi_agent.runtime.budget import is_capped
from pi_agent.runtime.run import Run
from pi_ai.errors import PiError, describe
from pi_ai.messages import AssistantMessage, TextContent, UserBlock, UserMessage
from pi_ai.record import Record

if TYPE_CHECKING:
    from pi_agent.runtime.runtime import Runtime


class Conversation:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self.run: Run | None = None
        """The current run, or the last."""
        self.error: Exception | None = None
        """What broke off the last run, if something did."""
        self._closures = 0

    @property
    def reply(self) -> AssistantMessage | None:
        return self.run.reply if self.run else None

    async def submit(self, event: Input, *, may_start: bool = True) -> Disposition:
        """An extension's command runs at once. Anything else passes the `input` handlers and is then expanded."""
        runtime = self._runtime
        name, arguments = [*event.text.split(maxsplit=1), "", ""][:2]
        for extension in reversed(runtime.host.loaded):
            if name.startswith("/") and (command := extension.commands.get(name[1:])):
                if not may_start:
                    raise PiError(f"{name} is a command, so it cannot be queued. Send it as a prompt.")
                await runtime.host.call(extension, "command", partial(command.run, arguments.strip(), runtime))
                return "handled"
        event, handled = await runtime.host.intervene(event)
        if handled:
            return "handled"
        if not event.text.strip() and not event.images:
            raise PiError("The prompt is empty.")
        content: list[UserBlock] = [TextContent(text=runtime.resources.expand(event.text)), *event.images]
        return self.deliver(UserMessage(content=content), event.delivery, may_start=may_start)

    def deliver(self, message: Record, delivery: Delivery | None, *, may_start: bool = True) -> Disposition:
        runtime = self._runtime
        if self._closures:
            raise PiError("The message was not sent, because the agent is stopping or leaving this session.")
        if may_start and not runtime.busy:
            self._start([message])
            return "started"
        if delivery is None:
            raise PiError('The agent is busy. Wait, or queue the message as "steer" or "followUp" (streamingBehavior).')
        (runtime.inbox.steering if delivery == "steer" else runtime.inbox.follow_up).put(message)
        return "queued"

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Refuse messages. A run that began now would keep a stop waiting, or straddle two sessions."""
        self._closures += 1
        try:
            yield
        finally:
            self._closures -= 1

    def resume(self) -> None:
        """Answer what was queued while something other than a run kept the agent busy."""
        if not self._runtime.busy and self._runtime.inbox:
            self._start([])

    def _start(self, prompts: Sequence[Record]) -> None:
        runtime = self._runtime
        runtime.models.require()
        self.run = self.error = None
        prompts = [*prompts, *runtime.inbox.steering.take()] or runtime.inbox.take()
        runtime.activity.start("run", partial(self._until_settled, prompts))

    async def _until_settled(self, prompts: Sequence[Record]) -> None:
        runtime, activity = self._runtime, self._runtime.activity
        try:
            while prompts:
                self.run = Run(runtime)
                prompts = await self.run.until_done(prompts)
                if not prompts and not activity.abort.requested and not is_capped(self.reply):
                    prompts = runtime.inbox.take()
            runtime.flush_asides()
            runtime.shell.flush()
        except Exception as error:
            logging.getLogger("pi_agent").debug("The run broke off", exc_info=True)
            self.error = error
        # Nothing is awaited between the last look at the inbox and here, so no message can be left waiting.
        settled = AgentSettled(activity.abort.requested, describe(self.error) if self.error else None)
        activity.release()
        runtime.loader.report()
        await runtime.emit(settled)
