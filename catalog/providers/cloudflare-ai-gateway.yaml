# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Each vendor has its own path behind the gateway. The key variable is also used to manage Cloudflare accounts.
api: openai-completions
baseUrl: https://gateway.ai.cloudflare.com/v1/{account}/{gateway}/compat
baseUrls:
  anthropic-messages: https://gateway.ai.cloudflare.com/v1/{account}/{gateway}/anthropic
  openai-responses: https://gateway.ai.cloudflare.com/v1/{account}/{gateway}/openai
keyVariables: [CLOUDFLARE_API_KEY]
# On a vendor's own path, ids are the vendor's own.
trimIds: [anthropic/, openai/]
overrides:
  - match: {model: "claude-*"}
    set: {api: anthropic-messages}
    why: Claude keeps its caching and signed thinking only on its own protocol.
  - match: {model: ["gpt-*", "o[1-9]*"]}
    set: {api: openai-responses}
    why: GPT keeps its reasoning between turns only on Responses.
  - match: {model: ["claude-3*", claude-opus-4, claude-sonnet-4]}
    drop: true
    why: These are names of the gateway's chat path, which Anthropic's own path does not know.
  - set: {compat.authHeaderStyle: cf-aig-authorization, compat.sendSessionAffinityHeaders: true}
    why: The gateway has its own header for the key, and would pass any other on to the vendor.
  - match: {api: openai-completions}
    set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsReasoningEffort: false
      compat.supportsLongCacheRetention: false
    why: The chat path takes only the older fields.
  - match: {api: openai-responses}
    set: {compat.supportsStrictMode: true}
    why: OpenAI can enforce a tool's schema.
