# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Its own protocol is not one of ours, so we use its OpenAI-compatible endpoint.
api: openai-completions
baseUrl: https://api.cohere.ai/compatibility/v1
overrides:
  - set: {compat.supportsStore: false, compat.maxTokensField: max_tokens}
    why: The compatible endpoint takes only the older fields.
