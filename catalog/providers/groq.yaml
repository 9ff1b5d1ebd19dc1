# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes it through an SDK, and gives no address.
api: openai-completions
baseUrl: https://api.groq.com/openai/v1
rank: 9
defaultModel: openai/gpt-oss-120b
overrides:
  - match: {model: "qwen/qwen3-32b"}
    set: {thinkingLevelMap: {"off": none, minimal: null, low: null, medium: null, high: default}}
    why: Its only efforts are `none` and `default`.
