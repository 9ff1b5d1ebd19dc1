# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes it through an SDK, and gives no address.
api: openai-completions
baseUrl: https://api.cerebras.ai/v1
rank: 10
defaultModel: gpt-oss-120b
overrides:
  - set: {compat.supportsStore: false, compat.emptyErrorMeansOverflow: true}
    why: It refuses `store`, and answers a prompt that is too long with an empty error.
