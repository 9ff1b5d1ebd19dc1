# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Without this header, a slow request is answered with status 202 and has to be polled.
headers: {NVCF-POLL-SECONDS: "3600"}
overrides:
  - set:
      compat.supportsStore: false
      compat.maxTokensField: max_tokens
      compat.supportsReasoningEffort: false
      compat.supportsLongCacheRetention: false
    why: It takes only the older chat fields.
