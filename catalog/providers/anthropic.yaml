# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev gives no address. The two token variables are Pi's, and go before the key.
baseUrl: https://api.anthropic.com
keyVariables: [ANTHROPIC_AUTH_TOKEN, ANTHROPIC_OAUTH_TOKEN, ANTHROPIC_API_KEY]
rank: 1
defaultModel: claude-opus-5-6
overrides:
  - match: {model: "claude-*", exclude: ["claude-3*", "*-4-[01]*", "*-4-20250514"]}
    set: {compat.supportsStrictTools: true, compat.supportsOutputSchema: true}
    why: From Claude 4.5 on, Anthropic's own endpoint can enforce the schema of a tool or of the reply.
  - match: {model: [claude-opus-4-8, claude-fable-5]}
    set: {compat.supportsMidConvoSystemMessages: true, compat.supportsMidConvoToolChanges: true}
    why: These models take changes to the prompt and the tools in place, which keeps the cache. Sonnet 5 does not.
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: claude-fable-5-1
        name: Claude Fable 5.1
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 10, output: 50, cacheRead: 0.25, cacheWrite: 12.5}
        thinkingLevelMap: {xhigh: xhigh, max: max, "off": null}
        compat: {forceAdaptiveThinking: true, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
      - id: claude-fable-5-2
        name: Claude Fable 5.2
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.2, cacheWrite: 10}
        thinkingLevelMap: {xhigh: xhigh, max: max, "off": null}
        compat: {forceAdaptiveThinking: true, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true, allowedFallbackModels: [{provider: anthropic, model: claude-opus-5, cost: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}}]}
      - id: claude-haiku-5-5
        name: Claude Haiku 5.5
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125, tiers: [{inputTokensAbove: 100000, input: 0.5, output: 2.5, cacheRead: 0.05, cacheWrite: 0.625}]}
        thinkingLevelMap: {minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {forceAdaptiveThinking: true, supportsTemperature: false, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
      - id: claude-opus-5
        name: Claude Opus 5
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25}
        thinkingLevelMap: {xhigh: xhigh, max: max}
        compat: {forceAdaptiveThinking: true, supportsTemperature: false, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
      - id: claude-opus-5-5
        name: Claude Opus 5.5
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5}
        thinkingLevelMap: {minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max, "off": null}
        compat: {forceAdaptiveThinking: true, supportsTemperature: false, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
      - id: claude-opus-5-6
        name: Claude Opus 5.6
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5}
        thinkingLevelMap: {minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max, "off": null}
        compat: {forceAdaptiveThinking: true, supportsTemperature: false, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
      - id: claude-sonnet-5-5
        name: Claude Sonnet 5.5
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5}
        thinkingLevelMap: {minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max, "off": null}
        compat: {forceAdaptiveThinking: true, supportsTemperature: false, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
      - id: claude-sonnet-5-6
        name: Claude Sonnet 5.6
        reasoning: true
        input: [text, image]
        contextWindow: 1000000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5}
        thinkingLevelMap: {minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max, "off": null}
        compat: {forceAdaptiveThinking: true, supportsTemperature: false, supportsMidConvoEffort: true, supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true, supportsStrictTools: true}
