# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id. models.dev describes it through an SDK, and gives no address.
source: togetherai
api: openai-completions
baseUrl: https://api.together.ai/v1
rank: 12
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsReasoningEffort: false
      compat.supportsLongCacheRetention: false
      compat.thinkingFormat: together
    why: It takes the older chat fields, and switches thinking with `reasoning.enabled`.
