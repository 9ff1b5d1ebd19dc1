# yaml-language-server: $schema=../../schemas/provider.schema.json
why: WANDB_API_KEY is usually there to log experiments.
pickUnasked: false
