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
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: mimo-v2.6-flash, reasoning: true, input: [text, image], contextWindow: 1048576, maxTokens: 131072}
      - {id: mimo-v2.6-pro, reasoning: true, input: [text, image], contextWindow: 1048576, maxTokens: 131072}
