# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id. Most models are served over Anthropic Messages, as Pi does.
source: fireworks-ai
api: anthropic-messages
baseUrl: https://api.fireworks.ai/inference
baseUrls: {openai-completions: "https://api.fireworks.ai/inference/v1"}
rank: 13
overrides:
  - match: {model: ["*/glm-*", "*/kimi-k[3-9]*"]}
    set: {api: openai-completions}
    why: Pi 1.11 serves GLM and the newer Kimi models over chat completions.
  - set: {compat.sendSessionAffinityHeaders: true, compat.supportsLongCacheRetention: false}
    why: The cache is per replica, and has one lifetime.
  - match: {api: anthropic-messages}
    set:
      compat.allowEmptySignature: true
      compat.requiresThinkingFirstInToolLoop: false
      compat.supportsCacheControlOnTools: false
      compat.supportsEagerToolInputStreaming: false
    why: Its models do not sign their thinking or need it to open a tool loop, and it refuses Anthropic's extra fields on a tool.
  - match: {api: openai-completions}
    set: {compat.supportsStore: false, compat.supportsStrictMode: true}
    why: It refuses `store`, and takes strict tools.
