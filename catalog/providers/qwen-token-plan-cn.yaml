# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variables.
like: qwen-token-plan
source: alibaba-token-plan-cn
name: Qwen Token Plan (China)
baseUrl: https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1
keyVariables: [QWEN_TOKEN_PLAN_TEAM_CN_API_KEY, QWEN_TOKEN_PLAN_CN_API_KEY]
