# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variable. `llama` on models.dev is another service.
name: Meta
api: openai-responses
baseUrl: https://api.meta.ai/v1
keyVariables: [META_API_KEY]
overrides:
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: muse-spark-1.3, reasoning: true, input: [text, image], contextWindow: 1048576, maxTokens: 131072, thinkingLevelMap: {"off": null, xhigh: xhigh, max: max}}
