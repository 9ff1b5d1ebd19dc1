# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
overrides:
  - set: {compat.supportsStore: false, compat.thinkingFormat: qwen, compat.supportsReasoningEffort: false}
    why: Model Studio switches thinking with `enable_thinking`, as on the token plans.
