# yaml-language-server: $schema=../../schemas/provider.schema.json
why: GITHUB_TOKEN is usually there for other work.
pickUnasked: false
