# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A ChatGPT subscription, which is reached with a login only. models.dev does not list it.
name: OpenAI Codex
api: openai-codex-responses
baseUrl: https://chatgpt.com/backend-api
rank: 4
defaultModel: gpt-6.2-sol
overrides:
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: gpt-5.6-luna
        name: GPT-5.6 Luna
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 0.2, output: 1.2, cacheRead: 0.02, cacheWrite: 0.25, tiers: [{inputTokensAbove: 272000, input: 0.4, output: 1.8, cacheRead: 0.04, cacheWrite: 0.5}]}
        thinkingLevelMap: {xhigh: xhigh, max: max, minimal: low}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true}
      - id: gpt-5.6-sol
        name: GPT-5.6 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 4, output: 20, cacheRead: 0.4, cacheWrite: 5, tiers: [{inputTokensAbove: 272000, input: 8, output: 30, cacheRead: 0.8, cacheWrite: 10}]}
        thinkingLevelMap: {xhigh: xhigh, max: max, minimal: low}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true}
      - id: gpt-5.6-terra
        name: GPT-5.6 Terra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 2, output: 12, cacheRead: 0.2, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 18, cacheRead: 0.4, cacheWrite: 5}]}
        thinkingLevelMap: {xhigh: xhigh, max: max, minimal: low}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true}
      - id: gpt-6-astra
        name: GPT-6 Astra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5, tiers: [{inputTokensAbove: 272000, input: 20, output: 75, cacheRead: 2, cacheWrite: 25}]}
        thinkingLevelMap: {"off": null, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6-luna
        name: GPT-6 Luna
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125, tiers: [{inputTokensAbove: 272000, input: 0.2, output: 0.75, cacheRead: 0.02, cacheWrite: 0.25}]}
        thinkingLevelMap: {"off": none, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6-sol
        name: GPT-6 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.4, cacheWrite: 5}]}
        thinkingLevelMap: {"off": none, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6.1-sol
        name: GPT-6.1 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 500000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.2, cacheWrite: 5}]}
        thinkingLevelMap: {"off": null, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6.1-terra
        name: GPT-6.1 Terra
        reasoning: true
        input: [text, image]
        contextWindow: 500000
        maxTokens: 128000
        cost: {input: 1, output: 5, cacheRead: 0.05, cacheWrite: 1.25, tiers: [{inputTokensAbove: 272000, input: 2, output: 7.5, cacheRead: 0.1, cacheWrite: 2.5}]}
        thinkingLevelMap: {"off": none, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6.2-astra
        name: GPT-6.2 Astra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, tiers: [{inputTokensAbove: 272000, input: 16, output: 60, cacheRead: 0.8, cacheWrite: 20}]}
        thinkingLevelMap: {"off": null, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6.2-sol
        name: GPT-6.2 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 500000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.2, cacheWrite: 5}]}
        thinkingLevelMap: {"off": null, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
      - id: gpt-6.3-astra
        name: GPT-6.3 Astra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, tiers: [{inputTokensAbove: 272000, input: 16, output: 60, cacheRead: 0.8, cacheWrite: 20}]}
        thinkingLevelMap: {"off": null, minimal: low, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsMidConvoEffort: true}
