# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes Bedrock through an SDK. AWS credentials are usually there for other work.
api: bedrock-converse-stream
baseUrl: https://bedrock-runtime.{region}.amazonaws.com
keyVariables: [AWS_BEARER_TOKEN_BEDROCK]
pickUnasked: false
defaultModel: global.anthropic.claude-sonnet-5
overrides:
  - match: {model: ["*deepseek.r1*", "meta.llama*", "us.meta.llama*", "writer.*"]}
    drop: true
    why: These are listed as calling tools, but Converse cannot stream their calls.
