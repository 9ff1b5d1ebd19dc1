# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A key variable of its own, so that MINIMAX_API_KEY points to `minimax` alone, as in Pi.
keyVariables: [MINIMAX_CODING_PLAN_API_KEY]
