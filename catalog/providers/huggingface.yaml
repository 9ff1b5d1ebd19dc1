# yaml-language-server: $schema=../../schemas/provider.schema.json
why: HF_TOKEN is usually there to download models.
pickUnasked: false
overrides:
  - set: {compat.supportsStrictMode: true}
    why: The router takes strict tools.
