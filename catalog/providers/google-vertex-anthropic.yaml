# yaml-language-server: $schema=../../schemas/provider.schema.json
why: Claude on Vertex has its own URL and body, which none of our protocols makes.
skip: true
