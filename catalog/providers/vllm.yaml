# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A local server on its usual port. VLLM_API_KEY is needed only if the server was started with it.
name: vLLM
api: openai-completions
baseUrl: http://127.0.0.1:8000/v1
urlVariable: VLLM_BASE_URL
keyVariables: [VLLM_API_KEY]
needsKey: false
pickUnasked: false
discover: openai
