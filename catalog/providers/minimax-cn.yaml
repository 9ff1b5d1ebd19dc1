# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's key variable, since a key for the global host does not work here.
keyVariables: [MINIMAX_CN_API_KEY]
