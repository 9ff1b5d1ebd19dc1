# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id and key variables. It is the team plan's host, with fewer models.
like: qwen-token-plan
source: alibaba-token-plan
name: Qwen Token Plan Individual
keyVariables: [QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY, QWEN_TOKEN_PLAN_API_KEY]
overrides:
  - match: {model: ["kimi-*", "minimax-*", "deepseek-v3*", glm-5, glm-5.1, qwen3.6-plus]}
    drop: true
    why: Pi 1.11 does not list these for the individual plan.
