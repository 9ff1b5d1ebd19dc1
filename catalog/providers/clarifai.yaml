# yaml-language-server: $schema=../../schemas/provider.schema.json
why: CLARIFAI_PAT is the token for all of Clarifai's services.
pickUnasked: false
