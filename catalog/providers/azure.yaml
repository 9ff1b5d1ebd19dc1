# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's key variable, and the v1 endpoint, which serves OpenAI's models and Foundry's. Claude has another host.
api: azure-openai-responses
baseUrl: https://{resource}.openai.azure.com/openai/v1
baseUrls: {openai-completions: "https://{resource}.openai.azure.com/openai/v1"}
keyVariables: [AZURE_OPENAI_API_KEY]
rank: 20
defaultModel: gpt-5.5
overrides:
  - match: {model: "*", exclude: ["gpt-*", "o[1-9]*", "codex-*", "claude-*"]}
    set: {api: openai-completions}
    why: Other vendors' models are served over chat completions.
  - match: {api: openai-completions}
    set: {compat.supportsLongCacheRetention: false, compat.supportsOutputSchema: true}
    why: Foundry's chat endpoint refuses `prompt_cache_retention`, and can enforce a schema for the reply.
  - match: {model: "deepseek-*"}
    set: {compat.supportsStrictMode: true}
    why: DeepSeek on Foundry takes strict tools.
