# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id and key variable.
like: zai
source: zhipuai-coding-plan
keyVariables: [ZAI_CODING_CN_API_KEY]
