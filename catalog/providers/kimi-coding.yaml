# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id and protocol. models.dev lists the same service as Anthropic Messages.
source: kimi-for-coding
api: openai-completions
baseUrl: https://api.kimi.com/coding/v1
rank: 17
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.requiresReasoningContentOnAssistantMessages: true
    why: It takes the older chat fields, and needs its reasoning back.
  - match: {model: ["k2*", "kimi-k2*"]}
    set: {compat.thinkingFormat: deepseek, compat.supportsReasoningEffort: false}
    why: K2 switches thinking with `thinking.type`, and has no efforts.
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: k3, reasoning: true, input: [text, image], contextWindow: 1048576, maxTokens: 1048576}
      - {id: kimi-for-coding, reasoning: true, input: [text, image], contextWindow: 1048576, maxTokens: 32768, thinkingLevelMap: {"off": null, minimal: null, medium: null, max: max}}
