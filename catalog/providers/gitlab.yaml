# yaml-language-server: $schema=../../schemas/provider.schema.json
why: GitLab Duo has a protocol and a token exchange of its own.
skip: true
