# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A local server, so its models are the user's and not those on models.dev.
name: LM Studio
urlVariable: LMSTUDIO_BASE_URL
needsKey: false
pickUnasked: false
discover: lmstudio
overrides:
  - set: {compat.supportsStore: false, compat.maxTokensField: max_tokens, compat.supportsLongCacheRetention: false}
    why: It reads only the older chat fields.
