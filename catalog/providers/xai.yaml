# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes it through an SDK, and gives no address.
api: openai-responses
baseUrl: https://api.x.ai/v1
baseUrls: {openai-completions: "https://api.x.ai/v1"}
rank: 6
defaultModel: grok-4.7
overrides:
  - set: {compat.supportsLongCacheRetention: false}
    why: It refuses `prompt_cache_retention`.
  - match: {api: openai-completions}
    set: {compat.supportsStore: false, compat.supportsReasoningEffort: false}
    why: Its chat endpoint refuses both fields.
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: grok-4.5
        name: Grok 4.5
        reasoning: true
        input: [text, image]
        contextWindow: 500000
        maxTokens: 500000
        cost: {input: 2, output: 6, cacheRead: 0.3, tiers: [{inputTokensAbove: 200000, input: 4, output: 12, cacheRead: 0.6}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
        compat: {supportsLongCacheRetention: false}
      - id: grok-4.6
        name: Grok 4.6
        reasoning: true
        input: [text, image]
        contextWindow: 500000
        maxTokens: 500000
        cost: {input: 2, output: 6, cacheRead: 0.5, tiers: [{inputTokensAbove: 200000, input: 4, output: 12, cacheRead: 1}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
        compat: {supportsLongCacheRetention: false}
      - id: grok-4.7
        name: Grok 4.7
        reasoning: true
        input: [text, image]
        contextWindow: 500000
        maxTokens: 500000
        cost: {input: 2, output: 6, cacheRead: 0.5, tiers: [{inputTokensAbove: 200000, input: 4, output: 12, cacheRead: 1}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
        compat: {supportsLongCacheRetention: false}
