# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variable. models.dev has only Bailing, which is another host.
name: Ant Ling
api: openai-completions
baseUrl: https://api.ant-ling.com/v1
keyVariables: [ANT_LING_API_KEY]
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsReasoningEffort: false
      compat.supportsStrictMode: true
      compat.supportsLongCacheRetention: false
      compat.thinkingFormat: deepseek
    why: It takes the older chat fields and strict tools, and switches thinking with `thinking.type` alone.
  - add: [{id: Ling-3.2-flash, reasoning: true}]
    why: Neither source lists a model. This id is from Pi 1.11; its limits here are only the defaults.
