# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variables. It is the team plan's host, with fewer models.
like: qwen-token-plan
source: alibaba-token-plan-cn
name: Qwen Token Plan Individual (China)
baseUrl: https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1
keyVariables: [QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY, QWEN_TOKEN_PLAN_CN_API_KEY]
overrides:
  - match: {model: ["kimi-*", "minimax-*", "deepseek-v3*", glm-5, glm-5.1, qwen3.6-plus]}
    drop: true
    why: Pi 1.11 does not list these for the individual plan.
