# yaml-language-server: $schema=../../schemas/provider.schema.json
why: models.dev describes Vertex through an SDK. Google Cloud credentials are usually there for other work.
api: google-vertex
baseUrl: https://{location}-aiplatform.googleapis.com
keyVariables: [GOOGLE_CLOUD_API_KEY]
pickUnasked: false
overrides:
  - match: {model: "*-maas"}
    drop: true
    why: Other vendors' models are on another path, with another protocol.
