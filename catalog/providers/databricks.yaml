# yaml-language-server: $schema=../../schemas/provider.schema.json
why: DATABRICKS_TOKEN is usually there for other work.
pickUnasked: false
