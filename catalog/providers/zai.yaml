# yaml-language-server: $schema=../../schemas/provider.schema.json
why: In Pi, this id and key variable are the coding plan's. The service that bills by token is `zai-api`.
source: zai-coding-plan
keyVariables: [ZAI_API_KEY]
rank: 14
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsStrictMode: true
      compat.thinkingFormat: zai
      compat.zaiToolStream: true
    why: It takes the older chat fields and strict tools, has its own switch for thinking, and streams calls on request.
  - match: {model: ["glm-4*", glm-5, "glm-5-*", "glm-5v*", glm-5.1]}
    set: {compat.supportsReasoningEffort: false}
    why: Efforts came with GLM-5.2.
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: glm-5.3, reasoning: true, contextWindow: 1000000, maxTokens: 131072}
      - {id: glm-5.3-flash, reasoning: true, input: [text, image], contextWindow: 1000000, maxTokens: 131072}
      - {id: glm-5.4, reasoning: true, input: [text, image], contextWindow: 1000000, maxTokens: 131072}
