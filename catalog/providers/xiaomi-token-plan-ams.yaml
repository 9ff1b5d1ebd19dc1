# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's key variable, since each region has its own keys.
like: xiaomi
keyVariables: [XIAOMI_TOKEN_PLAN_AMS_API_KEY]
