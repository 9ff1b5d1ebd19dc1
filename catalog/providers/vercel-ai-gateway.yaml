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
