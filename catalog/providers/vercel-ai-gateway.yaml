# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id. The gateway serves every vendor's models over Anthropic Messages.
source: vercel
api: anthropic-messages
baseUrl: https://ai-gateway.vercel.sh
baseUrls: {openai-completions: "https://ai-gateway.vercel.sh/v1"}
rank: 11
defaultModel: anthropic/claude-sonnet-5
overrides:
  - set: {compat.allowEmptySignature: true}
    why: Other vendors' thinking comes without a signature, and has to go back as thinking.
  - match: {model: "*", exclude: ["anthropic/*"]}
    set: {compat.requiresThinkingFirstInToolLoop: false}
    why: Only Claude has that rule. Other models often open a tool loop without thinking, and must still think later in it.
  - match: {model: "anthropic/*"}
    set: {compat.bindsThinkingToPrefix: false}
    why: Nothing shows that the gateway passes on the beta that `block_binding` needs, and Pi 1.11 does not send it here.
