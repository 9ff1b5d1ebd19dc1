# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes it through an SDK. Claude has an address of its own.
api: openai-completions
baseUrls: {anthropic-messages: "https://openrouter.ai/api"}
rank: 7
defaultModel: anthropic/claude-sonnet-5
overrides:
  - match: {model: ["anthropic/*", "~anthropic/*"]}
    set: {api: anthropic-messages}
    why: Claude keeps its signed thinking and its own cache markers on its own protocol.
  - match: {model: openrouter/auto}
    set: {maxTokens: 16384}
    why: The listed limit is the whole window, which hardly any model that the router may pick can write.
  - set: {compat.sendSessionAffinityHeaders: true, compat.sessionAffinityFormat: openrouter}
    why: It keeps a session on one upstream host, and so in one cache, by `x-session-id`.
  - match: {api: openai-completions}
    set: {compat.thinkingFormat: openrouter, compat.supportsStrictMode: true, compat.supportsOutputSchema: true}
    why: It takes the effort in `reasoning`, and passes schemas on to be enforced.
