# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The service that bills by token, on its host in China.
like: zai
keyVariables: [ZHIPU_API_KEY]
