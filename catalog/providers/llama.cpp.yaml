# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A local server, with Pi's id, port and variables. LLAMA_API_KEY is needed only if the server has `--api-key`.
name: llama.cpp
api: openai-completions
baseUrl: http://127.0.0.1:9931/v1
urlVariable: LLAMA_BASE_URL
keyVariables: [LLAMA_API_KEY]
needsKey: false
pickUnasked: false
discover: llama.cpp
overrides:
  - match: {api: openai-completions}
    set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsReasoningEffort: false
      compat.supportsLongCacheRetention: false
      compat.thinkingFormat: qwen-chat-template
    why: It reads the older chat fields, and leaves thinking to the chat template's `enable_thinking`.
  - match: {api: openai-completions}
    set: {compat.supportsOutputSchema: true}
    why: It turns a schema for the reply into a grammar.
