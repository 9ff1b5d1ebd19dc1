# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variable. models.dev has only Bailing, which is another host.
name: Ant Ling
api: openai-completions
baseUrl: https://api.ant-ling.com/v1
keyVariables: [ANT_LING_API_KEY]
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsReasoningEffort: false
      compat.supportsStrictMode: true
      compat.supportsLongCacheRetention: false
      compat.thinkingFormat: deepseek
    why: It takes the older chat fields and strict tools, and switches thinking with `thinking.type` alone.
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: Ling-3.2-flash, reasoning: true, input: [text, image], contextWindow: 1000000, maxTokens: 32768, thinkingLevelMap: {minimal: null, low: null, medium: null}}
