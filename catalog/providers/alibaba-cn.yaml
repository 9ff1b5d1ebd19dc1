# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The same service on its host in China.
like: alibaba
