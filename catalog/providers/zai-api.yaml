# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev calls this `zai`, which in Pi is the coding plan.
like: zai
source: zai
keyVariables: [ZHIPU_API_KEY]
