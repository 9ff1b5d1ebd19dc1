# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes it through an SDK, and gives no address.
api: openai-completions
baseUrl: https://aihubmix.com/v1
