"""Every request that a runtime makes goes through here, so the settings, the cost cap and extensions see them all."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from pi_agent.extensions.events import AfterProviderResponse, BeforeProviderRequest
from pi_ai.client import Prompt
from pi_ai.messages import AssistantMessage
from pi_ai.model import Model
from pi_ai.options import Options, Request
from pi_ai.reply import Reply

if TYPE_CHECKING:
    from pi_agent.runtime.runtime import Runtime


class Calls:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    def stream(self, model: Model, context: Prompt, /, **options: Unpack[Options]) -> Reply:
        runtime, settings = self._runtime, self._runtime.settings

        async def on_request(request: Request) -> Request:
            runtime.budget.check(model)
            return (await runtime.host.intervene(BeforeProviderRequest(model, request)))[0].request

        async def on_response(status: int, headers: Mapping[str, str]) -> None:
            await runtime.host.notify(AfterProviderResponse(status, headers))

        usual: Options = {
            "thinking_budgets": settings.thinking_budgets,
            "foreign_thinking": settings.foreign_thinking,
            "cache_retention": "long" if os.environ.get("PI_CACHE_RETENTION") == "long" else "short",
            "idle_timeout_s": settings.idle_timeout_s,
            "max_retries": settings.retry.provider.max_retries,
            "max_retry_delay_s": settings.retry.provider.max_retry_delay_ms / 1000 or None,
            "on_request": on_request,
            "on_response": on_response,
        }
        if api_key := runtime.models.api_key_for(model):
            usual["api_key"] = api_key
        return runtime.client.stream(model, context, **usual | options)

    async def complete(self, model: Model, context: Prompt, /, **options: Unpack[Options]) -> AssistantMessage:
        """A call outside the conversation, which counts towards the cap."""
        message = await self.stream(model, context, **options).result()
        self._runtime.budget.spend(message.usage)
        return message
