# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev gives no address. Of its three key variables, Pi reads only this one.
baseUrl: https://generativelanguage.googleapis.com/v1beta
keyVariables: [GEMINI_API_KEY]
rank: 3
defaultModel: gemini-pro-latest
overrides:
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: deep-research-max-preview-04-2026
        name: Deep Research Max Preview (Apr-21-2026)
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 2, output: 12, cacheRead: 0.2, tiers: [{inputTokensAbove: 200000, input: 4, output: 18, cacheRead: 0.4}]}
        compat: {thinkingConfig: budget, requiresToolCallId: false, supportsStrictMode: false}
      - id: deep-research-preview-04-2026
        name: Deep Research Preview (Apr-21-2026)
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 2, output: 12, cacheRead: 0.2, tiers: [{inputTokensAbove: 200000, input: 4, output: 18, cacheRead: 0.4}]}
        compat: {thinkingConfig: budget, requiresToolCallId: false, supportsStrictMode: false}
      - id: gemini-3.5-flash-lite
        name: Gemini 3.5 Flash Lite
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 0.3, output: 2.5, cacheRead: 0.03}
        thinkingLevelMap: {"off": null, minimal: minimal, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-3.6-flash
        name: Gemini 3.6 Flash
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 1.5, output: 7.5, cacheRead: 0.15}
        thinkingLevelMap: {"off": null, minimal: minimal, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-3.7-flash
        name: Gemini 3.7 Flash
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 1.5, output: 7.5, cacheRead: 0.15}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-3.8-flash
        name: Gemini 3.8 Flash
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 1.5, output: 7.5, cacheRead: 0.15}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-4-argon
        name: Gemini 4 Argon
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 32768
        cost: {input: 4, output: 20, cacheRead: 0.2}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-4-carbon
        name: Gemini 4 Carbon
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 32768
        cost: {input: 4, output: 20, cacheRead: 0.2}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-4-hydrogen
        name: Gemini 4 Hydrogen
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 1.5, output: 7.5, cacheRead: 0.075}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-4-neon
        name: Gemini 4 Neon
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 3, output: 15, cacheRead: 0.15}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-helium
        name: Gemini Helium
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 1.5, output: 7.5, cacheRead: 0.075}
        thinkingLevelMap: {"off": null, minimal: minimal, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-pro-latest
        name: Gemini Pro Latest
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 2, output: 12, cacheRead: 0.2, tiers: [{inputTokensAbove: 200000, input: 4, output: 18, cacheRead: 0.4}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
      - id: gemini-robotics-er-2-preview
        name: Gemini Robotics-ER 2 Preview
        reasoning: true
        input: [text, image]
        contextWindow: 131072
        maxTokens: 65536
        cost: {input: 2, output: 10, cacheRead: 0.2}
        thinkingLevelMap: {"off": null, minimal: minimal, low: low, medium: medium, high: high, xhigh: null, max: null}
        compat: {thinkingConfig: level, requiresToolCallId: true, supportsStrictMode: true}
