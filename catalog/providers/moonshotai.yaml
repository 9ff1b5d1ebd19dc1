# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
overrides:
  - set: {compat.supportsStore: false, compat.maxTokensField: max_tokens}
    why: It takes the older chat fields.
  - match: {model: "kimi-k2*"}
    set: {compat.thinkingFormat: deepseek, compat.supportsReasoningEffort: false}
    why: K2 switches thinking with `thinking.type`, and has no efforts.
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: kimi-k3, reasoning: true, input: [text, image], contextWindow: 1048576, maxTokens: 1048576}
