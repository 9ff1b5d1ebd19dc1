# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variable. models.dev does not list it.
name: Radius
api: pi-messages
baseUrl: https://radius.pi.dev/v1
keyVariables: [RADIUS_API_KEY]
overrides:
  - add: [{id: claude-sonnet-5, reasoning: true, input: [text, image]}]
    why: Neither source lists a model. This id is from Pi 1.11; its limits here are only the defaults.
