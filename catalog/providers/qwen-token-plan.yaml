# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variables.
source: alibaba-token-plan
name: Qwen Token Plan
api: openai-completions
baseUrl: https://token-plan.maas.qwencloudapi.com/compatible-mode/v1
keyVariables: [QWEN_TOKEN_PLAN_TEAM_API_KEY, QWEN_TOKEN_PLAN_API_KEY]
defaultModel: qwen3.7-max
overrides:
  - set: {compat.supportsStore: false, compat.supportsStrictMode: true, compat.thinkingFormat: qwen}
    why: It refuses `store`, takes strict tools, and switches thinking with `enable_thinking`.
  - match: {model: ["qwen3.[67]-*", "kimi-k2*", "minimax-*"]}
    set: {compat.supportsReasoningEffort: false}
    why: These models have no efforts.
  - match: {model: "qwen3.[67]-*"}
    set: {compat.thinkingTokenBudgetField: thinking_budget}
    why: These models take a budget for thinking.
