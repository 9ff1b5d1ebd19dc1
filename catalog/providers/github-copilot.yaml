# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's address, and a key variable of its own, since GITHUB_TOKEN is usually there for other work.
baseUrl: https://api.individual.githubcopilot.com
baseUrls:
  anthropic-messages: https://api.individual.githubcopilot.com
  openai-responses: https://api.individual.githubcopilot.com
keyVariables: [COPILOT_GITHUB_TOKEN]
headers: {editor-version: pi-python/0.1, editor-plugin-version: pi-python/0.1, openai-intent: conversation-edits}
rank: 15
defaultModel: claude-sonnet-5
overrides:
  - match: {model: "claude-*"}
    set: {api: anthropic-messages}
    why: Copilot serves Claude on its own protocol.
  - match: {model: ["gpt-[5-9]*", "grok-*"]}
    set: {api: openai-responses}
    why: Copilot serves these over Responses.
  - set:
      compat.authHeaderStyle: bearer
      compat.sendInitiatorHeaders: true
      compat.supportsStrictMode: true
      compat.supportsStrictTools: true
      compat.supportsStore: false
      compat.supportsEffortNone: false
    why: It takes a bearer token on every protocol, bills by who began the turn, and refuses `store` and the effort `none`.
  - match: {model: claude-haiku-4.5}
    set: {compat.supportsEagerToolInputStreaming: false}
    why: Copilot refuses `eager_input_streaming` for this model.
  - match: {model: "gemini-*"}
    set: {compat.toolCallSignature: none}
    why: Copilot carries Gemini's signatures in `reasoning_opaque`, and is not known to take Google's placeholder.
