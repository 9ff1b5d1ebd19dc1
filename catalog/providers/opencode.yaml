# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's addresses, which are newer than those on models.dev.
baseUrl: https://opencode.ai/inference/openai/v1
baseUrls:
  anthropic-messages: https://opencode.ai/inference/anthropic
  google-generative-ai: https://opencode.ai/inference/google/v1beta
  openai-responses: https://opencode.ai/inference/openai/v1
rank: 16
defaultModel: claude-sonnet-5
overrides:
  - set: {compat.requiredSessionHeader: x-opencode-session, compat.sessionAffinityFormat: openai-nosession}
    why: Every request needs this header, and Pi 1.11 sends no other that names the session.
  - match: {api: openai-completions}
    set: {compat.supportsStore: false, compat.maxTokensField: max_tokens, compat.supportsStrictMode: true}
    why: It takes the older chat fields, and strict tools.
  - match: {api: openai-completions}
    set: {compat.supportsLongCacheRetention: false}
    why: Some of the hosts behind its chat endpoint refuse `prompt_cache_retention`.
  - match: {model: "grok-*"}
    set: {api: openai-responses}
    why: Pi 1.11 serves Grok over Responses here.
