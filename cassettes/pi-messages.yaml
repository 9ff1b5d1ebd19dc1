version: 1
metadata:
  recorded_against:
  - the scripted provider (no model wrote these replies)
  recorded_on:
  - '2027-01-02'
  models:
  - id: chat
    name: ''
    api: pi-messages
    provider: scripted-pi-messages
    baseUrl: http://127.0.0.1:44877/pi-messages/scripted-pi-messages
    reasoning: true
    input:
    - text
    - image
    contextWindow: 128000
    maxTokens: 16384
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:44877/pi-messages/scripted-pi-messages/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "chat",
       "context": {
        "messages": [
         {
          "role": "user",
          "content": "Say hello.",
          "timestamp": 1798908042916
         }
        ]
       },
       "options": {
        "temperature": 0,
        "maxTokens": 2048,
        "reasoning": "low",
        "cacheRetention": "short"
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
        data: {"type": "start"}

        data: {"type": "text_start", "contentIndex": 0}

        data: {"type": "text_delta", "contentIndex": 0, "delta": "Hello"}

        data: {"type": "text_delta", "contentIndex": 0, "delta": " there."}

        data: {"type": "text_end", "contentIndex": 0, "content": "Hello there."}

        data: {"type": "done", "reason": "stop", "usage": {"input": 2, "output": 4, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 6, "cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0}}, "responseId": "000000001"}

  model: scripted-pi-messages/chat
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:44877/pi-messages/scripted-pi-messages/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "chat",
       "context": {
        "messages": [
         {
          "role": "system",
          "content": "",
          "sections": {},
          "toolsAdded": [
           {
            "name": "read_file",
            "description": "Read a file.",
            "parameters": {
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
          ],
          "timestamp": 0
         },
         {
          "role": "user",
          "content": "Read the file notes.txt",
          "timestamp": 1798908042921
         }
        ]
       },
       "options": {
        "temperature": 0,
        "maxTokens": 2048,
        "reasoning": "low",
        "cacheRetention": "short"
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
        data: {"type": "start"}

        data: {"type": "thinking_start", "contentIndex": 0}

        data: {"type": "thinking_delta", "contentIndex": 0, "delta": "The file will tell."}

        data: {"type": "thinking_end", "contentIndex": 0, "content": "The file will tell.", "redacted": false, "contentSignature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}

        data: {"type": "toolcall_start", "contentIndex": 1, "id": "call_000000002", "toolName": "read_file"}

        data: {"type": "toolcall_delta", "contentIndex": 1, "delta": "{\"path\": \""}

        data: {"type": "toolcall_delta", "contentIndex": 1, "delta": "notes.txt\"}"}

        data: {"type": "toolcall_end", "contentIndex": 1, "toolCall": {"type": "toolCall", "id": "call_000000002", "name": "read_file", "arguments": {"path": "notes.txt"}}}

        data: {"type": "done", "reason": "toolUse", "usage": {"input": 5, "output": 11, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 16, "cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0}}, "responseId": "000000003"}

  model: scripted-pi-messages/chat
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:44877/pi-messages/scripted-pi-messages/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "chat",
       "context": {
        "messages": [
         {
          "role": "system",
          "content": "",
          "sections": {},
          "toolsAdded": [
           {
            "name": "read_file",
            "description": "Read a file.",
            "parameters": {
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
          ],
          "timestamp": 0
         },
         {
          "role": "user",
          "content": "Read the file notes.txt",
          "timestamp": 1798908042921
         },
         {
          "role": "assistant",
          "content": [
           {
            "type": "thinking",
            "thinking": "The file will tell.",
            "thinkingSignature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"
           },
           {
            "type": "toolCall",
            "id": "call_000000002",
            "name": "read_file",
            "arguments": {
             "path": "notes.txt"
            }
           }
          ],
          "api": "pi-messages",
          "provider": "scripted-pi-messages",
          "model": "chat",
          "usage": {
           "input": 5,
           "output": 11,
           "cacheRead": 0,
           "cacheWrite": 0,
           "totalTokens": 16,
           "cost": {
            "input": 0.0,
            "output": 0.0,
            "cacheRead": 0.0,
            "cacheWrite": 0.0,
            "total": 0.0
           }
          },
          "stopReason": "toolUse",
          "timestamp": 1798908042927,
          "responseId": "000000003",
          "rawStopReason": "toolUse",
          "durationMs": 4,
          "thinkingLevel": "low"
         },
         {
          "role": "toolResult",
          "toolCallId": "call_000000002",
          "toolName": "read_file",
          "content": [
           {
            "type": "text",
            "text": "notes.txt says: buy milk."
           }
          ],
          "isError": false,
          "timestamp": 1798908042931
         }
        ]
       },
       "options": {
        "temperature": 0,
        "maxTokens": 2048,
        "reasoning": "low",
        "cacheRetention": "short"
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
        data: {"type": "start"}

        data: {"type": "text_start", "contentIndex": 0}

        data: {"type": "text_delta", "contentIndex": 0, "delta": "It says to buy milk."}

        data: {"type": "text_end", "contentIndex": 0, "content": "It says to buy milk."}

        data: {"type": "done", "reason": "stop", "usage": {"input": 22, "output": 6, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 28, "cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0}}, "responseId": "000000004"}

  model: scripted-pi-messages/chat
  thinking: low
...
