# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A local server on its usual port. OLLAMA_API_KEY is for `ollama-cloud`.
name: Ollama
api: openai-completions
baseUrl: http://127.0.0.1:11434/v1
urlVariable: OLLAMA_HOST
needsKey: false
pickUnasked: false
discover: ollama
overrides:
  - set: {compat.supportsStore: false, compat.maxTokensField: max_tokens, compat.supportsLongCacheRetention: false}
    why: It reads only the older chat fields.
