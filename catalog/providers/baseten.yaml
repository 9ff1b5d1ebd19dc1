# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsStrictMode: true
      compat.sendSessionAffinityHeaders: true
      compat.supportsLongCacheRetention: false
    why: It takes the older chat fields and strict tools, and routes by session to keep the cache.
  - match: {model: ["nvidia/*", "zai-org/GLM-4.*", "zai-org/GLM-5", "zai-org/GLM-5.[12]", "moonshotai/Kimi-K2.[56]"]}
    set: {compat.thinkingFormat: baseten, compat.chatTemplateArgs: {enable_thinking: {$var: thinking.enabled}}}
    why: These models switch thinking in their chat template.
