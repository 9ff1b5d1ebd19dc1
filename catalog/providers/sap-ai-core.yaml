# yaml-language-server: $schema=../../schemas/provider.schema.json
why: SAP AI Core needs a service key and a deployment for each model.
skip: true
