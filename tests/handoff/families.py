"""Models built by hand, as a user would write them: one for each family that has rules of its own."""

CHAT, RESPONSES, ANTHROPIC = "openai-completions", "openai-responses", "anthropic-messages"
BEDROCK, GEMINI, VERTEX = "bedrock-converse-stream", "google-generative-ai", "google-vertex"

BLIND = {"input": ["text"]}
PLAIN = {"reasoning": False}

FAMILIES = [
    (CHAT, "unknown", {}),
    (CHAT, "unknown-small", BLIND | PLAIN),
    (CHAT, "gpt-4.1", PLAIN),
    (CHAT, "gpt-5", {}),
    (CHAT, "deepseek-v4-pro", BLIND),
    (CHAT, "deepseek-v4-flash", BLIND | PLAIN),  # It thinks, whether or not its record says so.
    (CHAT, "kimi-k2.5", {}),
    (CHAT, "gemini-3-pro-preview", {}),
    (CHAT, "mistralai/devstral-small", PLAIN),
    (CHAT, "openai/gpt-4o", PLAIN | {"provider": "openrouter"}),
    (CHAT, "anthropic/claude-sonnet-4.5", {"provider": "openrouter"}),
    (CHAT, "strict-proxy", {"compat": {"requiresAssistantAfterToolResult": True, "requiresToolResultName": True}}),
    (CHAT, "text-only-proxy", {"compat": {"requiresThinkingAsText": True, "supportsDeveloperRole": False}}),
    (RESPONSES, "gpt-5", {}),
    (RESPONSES, "gpt-5.5", {}),
    (RESPONSES, "gpt-5", {"provider": "another-account"}),
    (RESPONSES, "gpt-4.1", PLAIN),
    (RESPONSES, "deepseek-v4-pro", BLIND),
    ("azure-openai-responses", "gpt-5", {}),
    ("openai-codex-responses", "gpt-5.5", {}),
    (ANTHROPIC, "claude-sonnet-4-5", {}),
    (ANTHROPIC, "claude-sonnet-4-5", {"provider": "another-account"}),
    (ANTHROPIC, "claude-opus-4-6", {}),
    (ANTHROPIC, "claude-sonnet-5", {}),
    (ANTHROPIC, "claude-3-5-haiku-20241022", PLAIN),
    (ANTHROPIC, "MiniMax-M2.5", BLIND),
    (BEDROCK, "us.anthropic.claude-sonnet-4-5-20250929-v1:0", {}),
    (BEDROCK, "global.anthropic.claude-opus-4-6-v1", {}),
    (BEDROCK, "us.amazon.nova-pro-v1:0", PLAIN),
    (BEDROCK, "us.meta.llama4-maverick-17b-instruct-v1:0", PLAIN),
    (BEDROCK, "us.mistral.pixtral-large-2502-v1:0", PLAIN),
    (BEDROCK, "cohere.command-r-plus-v1:0", BLIND | PLAIN),
    (BEDROCK, "ai21.jamba-1-5-large-v1:0", BLIND | PLAIN),
    (BEDROCK, "us.writer.palmyra-x5-v1:0", BLIND | PLAIN),
    (BEDROCK, "qwen.qwen3-vl-235b-a22b", {}),
    (BEDROCK, "moonshotai.kimi-k2.5", {}),
    (BEDROCK, "openai.gpt-oss-120b-1:0", BLIND),
    *[
        (api, id, {})
        for api in (GEMINI, VERTEX)
        for id in ("gemini-2.5-pro", "gemini-3-pro-preview", "gemini-3.6-flash")
    ],
    (GEMINI, "gemini-3.5-flash-lite", {}),
    ("google-interactions", "gemini-3-flash-preview", {}),
    ("google-interactions", "gemini-2.5-flash", {}),
    ("mistral-conversations", "mistral-large-latest", PLAIN),
    ("mistral-conversations", "magistral-medium-latest", {}),
    ("mistral-conversations", "codestral-latest", BLIND | PLAIN),
    ("pi-messages", "unknown", {}),
    ("pi-messages", "unknown-small", BLIND | PLAIN),
]
