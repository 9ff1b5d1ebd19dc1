# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The address and key variable are as models.dev has them.
overrides:
  - match: {model: openrouter/auto}
    set: {cost: null}
    why: A router is listed at 0, but costs what the model that it picks costs.
