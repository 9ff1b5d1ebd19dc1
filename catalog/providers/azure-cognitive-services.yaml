# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The same service under an older host name. Use `azure` with AZURE_OPENAI_BASE_URL.
skip: true
