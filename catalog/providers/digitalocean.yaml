# yaml-language-server: $schema=../../schemas/provider.schema.json
why: DIGITALOCEAN_ACCESS_TOKEN is usually there to manage servers.
pickUnasked: false
