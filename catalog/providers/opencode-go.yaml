# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The subscription, on a path of its own.
like: opencode
baseUrl: https://opencode.ai/inference/go/openai/v1
baseUrls:
  anthropic-messages: https://opencode.ai/inference/go/anthropic
  google-generative-ai: https://opencode.ai/inference/go/google/v1beta
  openai-responses: https://opencode.ai/inference/go/openai/v1
defaultModel: deepseek-v4-pro
overrides:
  - match: {model: "deepseek-*"}
    set: {compat.thinkingFormat: deepseek}
    why: DeepSeek thinks here unless `thinking.type` tells it not to.
