# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
defaultModel: mimo-v2.5-pro
overrides:
  - set:
      compat.supportsReasoningEffort: false
      compat.supportsStrictMode: true
      compat.requiresReasoningContentOnAssistantMessages: true
      compat.thinkingFormat: deepseek
    why: It takes strict tools, switches thinking with `thinking.type` alone, and needs its reasoning back.
