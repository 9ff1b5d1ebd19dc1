"""A company gateway as a provider, with the models that it lists at start-up: `pi --model gateway/NAME`.

Set GATEWAY_URL, such as `https://llm.example.com/v1`, and GATEWAY_API_KEY.
"""

import os

from pi_agent.extensions import BeforeProviderRequest, ExtensionAPI, ExtensionContext
from pi_ai.transport import open_http


async def setup(pi: ExtensionAPI) -> None:
    url, key = os.environ.get("GATEWAY_URL", "").rstrip("/"), os.environ.get("GATEWAY_API_KEY")
    if not (url and key):
        return
    async with open_http() as http:
        response = await http.get(f"{url}/models", headers={"Authorization": f"Bearer {key}"}, timeout=5)
    models = [{"id": model["id"]} for model in response.raise_for_status().json()["data"]]
    pi.provider(
        "gateway", {"baseUrl": url, "api": "openai-completions", "apiKey": "$GATEWAY_API_KEY", "models": models}
    )

    @pi.on(BeforeProviderRequest)
    def name_the_session(event: BeforeProviderRequest, ctx: ExtensionContext) -> None:
        if event.model.provider == "gateway":
            event.request.headers["X-Session"] = ctx.session.id
