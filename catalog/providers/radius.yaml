# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Pi's id, address and key variable. models.dev does not list it.
name: Radius
api: pi-messages
baseUrl: https://radius.pi.dev/v1
keyVariables: [RADIUS_API_KEY]
overrides:
  - why: No source lists these current models. Ids and limits as Pi 1.11 has them; the price is not known.
    add:
      - {id: claude-sonnet-5, reasoning: true, input: [text, image], contextWindow: 1000000, maxTokens: 128000, thinkingLevelMap: {xhigh: xhigh, max: max}}
