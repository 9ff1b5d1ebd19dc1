# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
rank: 5
defaultModel: deepseek-v4-pro
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsStrictMode: true
      compat.requiresReasoningContentOnAssistantMessages: true
      compat.thinkingFormat: deepseek
    why: It takes the older chat fields and strict tools, thinks unless told not to, and needs its reasoning back.
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: deepseek-flash
        name: DeepSeek V4.1 Flash
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 384000
        cost: {input: 0.3, output: 1.2, cacheRead: 0.006}
        thinkingLevelMap: {minimal: null, low: low, medium: null, high: high, max: max}
        compat: {supportsStore: false, maxTokensField: max_tokens, requiresReasoningContentOnAssistantMessages: true, thinkingFormat: deepseek, supportsStrictMode: true, supportsMidConvoSystemMessages: true}
