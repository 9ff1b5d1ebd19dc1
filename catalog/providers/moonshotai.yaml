# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
overrides:
  - set: {compat.supportsStore: false, compat.maxTokensField: max_tokens}
    why: It takes the older chat fields.
  - match: {model: "kimi-k2*"}
    set: {compat.thinkingFormat: deepseek, compat.supportsReasoningEffort: false}
    why: K2 switches thinking with `thinking.type`, and has no efforts.
