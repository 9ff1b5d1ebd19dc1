# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev gives no address.
baseUrl: https://api.openai.com/v1
baseUrls: {openai-completions: "https://api.openai.com/v1"}
rank: 2
defaultModel: gpt-6.2-sol
overrides:
  - set: {compat.supportsStrictMode: true}
    why: OpenAI can enforce a tool's schema.
  - match: {api: openai-completions}
    set: {compat.supportsDeveloperRole: true, compat.promptCacheKeyMode: enabled, compat.supportsOutputSchema: true}
    why: Its own chat endpoint has the newer fields that its imitators often lack.
  - match: {model: "gpt-5.5*"}
    set: {compat.priorityPriceFactor: 2.5}
    why: The priority tier of GPT-5.5 costs 2.5 times the listed price.
  - match: {model: [gpt-5.4, gpt-5.4-mini, gpt-5.4-pro, gpt-5.5]}
    set: {compat.supportsMidConvoSystemMessages: true}
    why: These models take a change to the prompt in place, which keeps the cache.
  - why: Released after the pinned models.dev list. Limits, prices and flags as Pi 1.11 listed them on 2026-12-21.
    add:
      - id: chat-latest
        name: Chat Latest
        reasoning: true
        input: [text, image]
        contextWindow: 400000
        maxTokens: 128000
        cost: {input: 5, output: 30, cacheRead: 0.5}
        compat: {supportsStrictMode: true}
      - id: gpt-5.6-cyber
        name: GPT-5.6 Cyber
        reasoning: true
        input: [text, image]
        contextWindow: 400000
        maxTokens: 128000
        cost: {input: 12.5, output: 75, cacheRead: 1.25, cacheWrite: 15.625}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-5.6-luna
        name: GPT-5.6 Luna
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 0.2, output: 1.2, cacheRead: 0.02, cacheWrite: 0.25, tiers: [{inputTokensAbove: 272000, input: 0.4, output: 1.8, cacheRead: 0.04, cacheWrite: 0.5}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-5.6-sol
        name: GPT-5.6 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 4, output: 20, cacheRead: 0.4, cacheWrite: 5, tiers: [{inputTokensAbove: 272000, input: 8, output: 30, cacheRead: 0.8, cacheWrite: 10}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-5.6-terra
        name: GPT-5.6 Terra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 2, output: 12, cacheRead: 0.2, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 18, cacheRead: 0.4, cacheWrite: 5}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-6-astra
        name: GPT-6 Astra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5, tiers: [{inputTokensAbove: 272000, input: 20, output: 75, cacheRead: 2, cacheWrite: 25}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6-astra-healthcare
        name: GPT-6 Astra Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 10, output: 50, cacheRead: 1, tiers: [{inputTokensAbove: 272000, input: 20, output: 75, cacheRead: 2}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true}
      - id: gpt-6-cyber
        name: GPT-6 Cyber
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 20, output: 100, cacheRead: 2, cacheWrite: 25, tiers: [{inputTokensAbove: 272000, input: 40, output: 150, cacheRead: 4, cacheWrite: 50}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-6-luna
        name: GPT-6 Luna
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125, tiers: [{inputTokensAbove: 272000, input: 0.2, output: 0.75, cacheRead: 0.02, cacheWrite: 0.25}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6-luna-healthcare
        name: GPT-6 Luna Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125, tiers: [{inputTokensAbove: 272000, input: 0.2, output: 0.75, cacheRead: 0.02, cacheWrite: 0.25}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-6-sol
        name: GPT-6 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.4, cacheWrite: 5}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6.1-sol
        name: GPT-6.1 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.2, cacheWrite: 5}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6.1-sol-healthcare
        name: GPT-6.1 Sol Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.2}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true}
      - id: gpt-6.1-terra
        name: GPT-6.1 Terra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 1, output: 5, cacheRead: 0.05, cacheWrite: 1.25, tiers: [{inputTokensAbove: 272000, input: 2, output: 7.5, cacheRead: 0.1, cacheWrite: 2.5}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6.1-terra-healthcare
        name: GPT-6.1 Terra Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 1, output: 5, cacheRead: 0.05, cacheWrite: 1.25, tiers: [{inputTokensAbove: 272000, input: 2, output: 7.5, cacheRead: 0.1, cacheWrite: 2.5}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-6.2-astra
        name: GPT-6.2 Astra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, tiers: [{inputTokensAbove: 272000, input: 16, output: 60, cacheRead: 0.8, cacheWrite: 20}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6.2-astra-healthcare
        name: GPT-6.2 Astra Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, tiers: [{inputTokensAbove: 272000, input: 16, output: 60, cacheRead: 0.8, cacheWrite: 20}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-6.2-sol
        name: GPT-6.2 Sol
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.2, cacheWrite: 5}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6.2-sol-healthcare
        name: GPT-6.2 Sol Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, tiers: [{inputTokensAbove: 272000, input: 4, output: 15, cacheRead: 0.2, cacheWrite: 5}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-6.3-astra
        name: GPT-6.3 Astra
        reasoning: true
        input: [text, image]
        contextWindow: 272000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, tiers: [{inputTokensAbove: 272000, input: 16, output: 60, cacheRead: 0.8, cacheWrite: 20}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsAdditionalTools: true, supportsToolSearch: true, supportsMidConvoSystemMessages: true, supportsExplicitPromptCacheMode: true, supportsMidConvoEffort: true}
      - id: gpt-6.3-astra-healthcare
        name: GPT-6.3 Astra Healthcare
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10, tiers: [{inputTokensAbove: 272000, input: 16, output: 60, cacheRead: 0.8, cacheWrite: 20}]}
        thinkingLevelMap: {"off": null, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsOpenAIGrammarTools: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-daybreak-blue-latest
        name: Daybreak Blue
        reasoning: true
        input: [text, image]
        contextWindow: 1050000
        maxTokens: 128000
        cost: {input: 5, output: 30, cacheRead: 0.5, cacheWrite: 6.25, tiers: [{inputTokensAbove: 272000, input: 10, output: 45, cacheRead: 1, cacheWrite: 12.5}]}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsExplicitPromptCacheMode: true}
      - id: gpt-daybreak-red-latest
        name: Daybreak Red
        reasoning: true
        input: [text, image]
        contextWindow: 400000
        maxTokens: 128000
        cost: {input: 12.5, output: 75, cacheRead: 1.25, cacheWrite: 15.625}
        thinkingLevelMap: {"off": none, minimal: null, low: low, medium: medium, high: high, xhigh: xhigh, max: max}
        compat: {supportsStrictMode: true, supportsExplicitPromptCacheMode: true}
