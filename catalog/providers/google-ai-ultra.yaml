# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A subscription that is reached with a login only. models.dev does not list it.
name: Google AI Ultra
api: google-interactions
baseUrl: https://generativelanguage.googleapis.com/v1beta
defaultModel: gemini-4-carbon
overrides:
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: gemini-3.5-flash-lite
        name: Gemini 3.5 Flash-Lite
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}
        thinkingLevelMap: {"off": null, minimal: minimal, low: low, medium: medium, high: high, xhigh: null, max: null}
      - id: gemini-4-carbon
        name: Gemini Carbon
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: null, max: null}
      - id: gemini-4-hydrogen
        name: Gemini Hydrogen
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
      - id: gemini-4-neon
        name: Gemini Neon
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
      - id: gemini-helium
        name: Gemini Helium
        reasoning: true
        input: [text, image]
        contextWindow: 1048576
        maxTokens: 65536
        cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}
        thinkingLevelMap: {"off": null, minimal: minimal, low: low, medium: medium, high: high, xhigh: xhigh, max: null}
