# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
overrides:
  - set:
      compat.supportsStore: false
      compat.supportsStrictMode: true
      compat.supportsLongCacheRetention: false
      compat.sendSessionAffinityHeaders: true
    why: It refuses OpenAI's storage fields, takes strict tools, and routes by session to keep the cache.
  - match: {model: ["*/granite-4.0-*", "*/llama-3.3-*", "*/gpt-oss-*"]}
    set: {compat.requiresNonNullAssistantContent: true}
    why: These models refuse an assistant message whose content is null.
