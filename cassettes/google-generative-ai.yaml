version: 1
metadata:
  recorded_against:
  - the scripted provider (no model wrote these replies)
  recorded_on:
  - '2027-01-02'
  models:
  - id: gemini-3-flash-preview
    name: ''
    api: google-generative-ai
    provider: scripted-google-generative-ai
    baseUrl: http://127.0.0.1:38153/google-generative-ai/scripted-google-generative-ai
    reasoning: true
    input:
    - text
    - image
    contextWindow: 128000
    maxTokens: 16384
    thinkingLevelMap:
      'off': null
      minimal: minimal
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:38153/google-generative-ai/scripted-google-generative-ai/models/gemini-3-flash-preview:streamGenerateContent?alt=sse
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "contents": [
        {
         "role": "user",
         "parts": [
          {
           "text": "Say hello."
          }
         ]
        }
       ],
       "generationConfig": {
        "maxOutputTokens": 2048,
        "temperature": 0,
        "thinkingConfig": {
         "includeThoughts": true,
         "thinkingLevel": "LOW"
        }
       }
      }
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - text/event-stream
    body:
      string: |+
        data: {"candidates": [{"content": {"parts": [{"text": "Hello"}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2, "cachedContentTokenCount": 0, "totalTokenCount": 2}, "modelVersion": "gemini-3-flash-preview"}

        data: {"candidates": [{"content": {"parts": [{"text": " there."}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2, "cachedContentTokenCount": 0, "totalTokenCount": 2}, "modelVersion": "gemini-3-flash-preview"}

        data: {"candidates": [{"content": {"parts": [{"text": ""}], "role": "model"}, "index": 0, "finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 2, "cachedContentTokenCount": 0, "candidatesTokenCount": 4, "thoughtsTokenCount": 0, "totalTokenCount": 6}, "modelVersion": "gemini-3-flash-preview"}

  model: scripted-google-generative-ai/gemini-3-flash-preview
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:38153/google-generative-ai/scripted-google-generative-ai/models/gemini-3-flash-preview:streamGenerateContent?alt=sse
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "tools": [
        {
         "functionDeclarations": [
          {
           "name": "read_file",
           "description": "Read a file.",
           "parametersJsonSchema": {
            "additionalProperties": false,
            "properties": {
             "path": {
              "type": "string"
             }
            },
            "required": [
             "path"
            ],
            "type": "object"
           }
          }
         ]
        }
       ],
       "contents": [
        {
         "role": "user",
         "parts": [
          {
           "text": "Read the file notes.txt"
          }
         ]
        }
       ],
       "generationConfig": {
        "maxOutputTokens": 2048,
        "temperature": 0,
        "thinkingConfig": {
         "includeThoughts": true,
         "thinkingLevel": "LOW"
        }
       }
      }
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - text/event-stream
    body:
      string: |+
        data: {"candidates": [{"content": {"parts": [{"text": "The file will tell.", "thought": true}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 5, "cachedContentTokenCount": 0, "totalTokenCount": 5}, "modelVersion": "gemini-3-flash-preview"}

        data: {"candidates": [{"content": {"parts": [{"functionCall": {"name": "read_file", "args": {"path": "notes.txt"}, "id": "call_000000001"}, "thoughtSignature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 5, "cachedContentTokenCount": 0, "totalTokenCount": 5}, "modelVersion": "gemini-3-flash-preview"}

        data: {"candidates": [{"content": {"parts": [{"text": ""}], "role": "model"}, "index": 0, "finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 5, "cachedContentTokenCount": 0, "candidatesTokenCount": 11, "thoughtsTokenCount": 0, "totalTokenCount": 16}, "modelVersion": "gemini-3-flash-preview"}

  model: scripted-google-generative-ai/gemini-3-flash-preview
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:38153/google-generative-ai/scripted-google-generative-ai/models/gemini-3-flash-preview:streamGenerateContent?alt=sse
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "tools": [
        {
         "functionDeclarations": [
          {
           "name": "read_file",
           "description": "Read a file.",
           "parametersJsonSchema": {
            "additionalProperties": false,
            "properties": {
             "path": {
              "type": "string"
             }
            },
            "required": [
             "path"
            ],
            "type": "object"
           }
          }
         ]
        }
       ],
       "contents": [
        {
         "role": "user",
         "parts": [
          {
           "text": "Read the file notes.txt"
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "The file will tell.",
           "thought": true
          },
          {
           "functionCall": {
            "name": "read_file",
            "args": {
             "path": "notes.txt"
            },
            "id": "call_000000001"
           },
           "thoughtSignature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "read_file",
            "response": {
             "output": "notes.txt says: buy milk."
            },
            "id": "call_000000001"
           }
          }
         ]
        }
       ],
       "generationConfig": {
        "maxOutputTokens": 2048,
        "temperature": 0,
        "thinkingConfig": {
         "includeThoughts": true,
         "thinkingLevel": "LOW"
        }
       }
      }
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - text/event-stream
    body:
      string: |+
        data: {"candidates": [{"content": {"parts": [{"text": "It says to buy milk."}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 22, "cachedContentTokenCount": 0, "totalTokenCount": 22}, "modelVersion": "gemini-3-flash-preview"}

        data: {"candidates": [{"content": {"parts": [{"text": ""}], "role": "model"}, "index": 0, "finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 22, "cachedContentTokenCount": 0, "candidatesTokenCount": 6, "thoughtsTokenCount": 0, "totalTokenCount": 28}, "modelVersion": "gemini-3-flash-preview"}

  model: scripted-google-generative-ai/gemini-3-flash-preview
  thinking: low
...
