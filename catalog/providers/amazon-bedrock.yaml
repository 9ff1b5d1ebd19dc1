# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes Bedrock through an SDK. AWS credentials are usually there for other work.
api: bedrock-converse-stream
baseUrl: https://bedrock-runtime.{region}.amazonaws.com
keyVariables: [AWS_BEARER_TOKEN_BEDROCK]
pickUnasked: false
defaultModel: global.anthropic.claude-sonnet-5
overrides:
  - match: {model: "*deepseek.r1*"}
    drop: true
    why: It is listed as calling tools, but Pi 1.11 does not offer it on the streaming protocol.
  - match: {model: "*anthropic.claude-*", exclude: ["*claude-3*", "*-4-1-*", "*-4-2025*", "*claude-opus-5", "*claude-sonnet-5"]}
    set: {compat.supportsStrictMode: true}
    why: Bedrock can enforce a tool's schema for Claude from 4.5 on, though not in every region for Opus 5 and Sonnet 5.
