"""A provider is data: the same entry works in ~/.pi/agent/models.json. Put in your own server's address."""

import pi_ai

client = pi_ai.Client(catalog=pi_ai.Catalog())
client.catalog.register_provider(
    "acme",
    {
        "baseUrl": "https://llm.acme.example/v1",
        "api": "openai-completions",
        "apiKey": "$ACME_API_KEY",
        "compat": {"maxTokensField": "max_tokens"},
        "models": [{"id": "falcon-2", "contextWindow": 32_000, "cost": {"input": 0.2, "output": 0.6}}],
    },
)
reply = pi_ai.complete_sync("acme/falcon-2", "Hello!", client=client).raise_for_failure()
print(reply.text, f"(${reply.usage.cost.total:.6f})")
