# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variable. `llama` on models.dev is another service.
name: Meta
api: openai-responses
baseUrl: https://api.meta.ai/v1
keyVariables: [META_API_KEY]
overrides:
  - add: [{id: muse-spark-1.3, reasoning: true}]
    why: Neither source lists a model. This id is from Pi 1.11; its limits here are only the defaults.
