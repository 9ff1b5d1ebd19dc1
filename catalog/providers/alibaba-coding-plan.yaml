# yaml-language-server: $schema=../../schemas/provider.schema.json
why: The same service by subscription.
like: alibaba
