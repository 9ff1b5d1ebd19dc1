version: 1
metadata:
  recorded_against:
  - the scripted provider (no model wrote these replies)
  recorded_on:
  - '2027-01-02'
  models:
  - id: gemini-3-flash-preview
    name: ''
    api: google-interactions
    provider: scripted-google-interactions
    baseUrl: http://127.0.0.1:37797/google-interactions/scripted-google-interactions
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
    uri: http://127.0.0.1:37797/google-interactions/scripted-google-interactions/interactions:createPerUserQuota
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "gemini-3-flash-preview",
       "store": false,
       "stream": true,
       "input": [
        {
         "type": "user_input",
         "content": [
          {
           "type": "text",
           "text": "Say hello."
          }
         ]
        }
       ],
       "generation_config": {
        "max_output_tokens": 2048,
        "temperature": 0,
        "thinking_level": "low",
        "thinking_summaries": "auto"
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
        event: interaction.created
        data: {"interaction": {"id": "v1_000000001", "object": "interaction", "model": "gemini-3-flash-preview", "status": "in_progress"}, "event_type": "interaction.created"}

        event: step.start
        data: {"index": 0, "step": {"type": "model_output"}, "event_type": "step.start"}

        event: step.delta
        data: {"index": 0, "delta": {"type": "text", "text": "Hello"}, "event_type": "step.delta"}

        event: step.delta
        data: {"index": 0, "delta": {"type": "text", "text": " there."}, "event_type": "step.delta"}

        event: step.stop
        data: {"index": 0, "event_type": "step.stop"}

        event: interaction.completed
        data: {"interaction": {"id": "v1_000000001", "object": "interaction", "model": "gemini-3-flash-preview", "status": "completed", "usage": {"total_tokens": 6, "total_input_tokens": 2, "total_cached_tokens": 0, "total_output_tokens": 4, "total_thought_tokens": 0}}, "event_type": "interaction.completed"}

        event: done
        data: [DONE]

  model: scripted-google-interactions/gemini-3-flash-preview
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:37797/google-interactions/scripted-google-interactions/interactions:createPerUserQuota
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "gemini-3-flash-preview",
       "store": false,
       "stream": true,
       "tools": [
        {
         "type": "function",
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
       "input": [
        {
         "type": "user_input",
         "content": [
          {
           "type": "text",
           "text": "Read the file notes.txt"
          }
         ]
        }
       ],
       "generation_config": {
        "max_output_tokens": 2048,
        "temperature": 0,
        "thinking_level": "low",
        "thinking_summaries": "auto"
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
        event: interaction.created
        data: {"interaction": {"id": "v1_000000002", "object": "interaction", "model": "gemini-3-flash-preview", "status": "in_progress"}, "event_type": "interaction.created"}

        event: step.start
        data: {"index": 0, "step": {"type": "thought"}, "event_type": "step.start"}

        event: step.delta
        data: {"index": 0, "delta": {"type": "thought_summary", "content": {"type": "text", "text": "The file will tell."}}, "event_type": "step.delta"}

        event: step.delta
        data: {"index": 0, "delta": {"type": "thought_signature", "signature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}, "event_type": "step.delta"}

        event: step.stop
        data: {"index": 0, "event_type": "step.stop"}

        event: step.start
        data: {"index": 1, "step": {"type": "function_call", "id": "000000003", "name": "read_file", "arguments": {}}, "event_type": "step.start"}

        event: step.delta
        data: {"index": 1, "delta": {"type": "arguments_delta", "arguments": "{\"path\": \""}, "event_type": "step.delta"}

        event: step.delta
        data: {"index": 1, "delta": {"type": "arguments_delta", "arguments": "notes.txt\"}"}, "event_type": "step.delta"}

        event: step.stop
        data: {"index": 1, "event_type": "step.stop"}

        event: interaction.completed
        data: {"interaction": {"id": "v1_000000002", "object": "interaction", "model": "gemini-3-flash-preview", "status": "requires_action", "usage": {"total_tokens": 16, "total_input_tokens": 5, "total_cached_tokens": 0, "total_output_tokens": 11, "total_thought_tokens": 0}}, "event_type": "interaction.completed"}

        event: done
        data: [DONE]

  model: scripted-google-interactions/gemini-3-flash-preview
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:37797/google-interactions/scripted-google-interactions/interactions:createPerUserQuota
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "gemini-3-flash-preview",
       "store": false,
       "stream": true,
       "tools": [
        {
         "type": "function",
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
       "input": [
        {
         "type": "user_input",
         "content": [
          {
           "type": "text",
           "text": "Read the file notes.txt"
          }
         ]
        },
        {
         "type": "thought",
         "signature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9",
         "summary": [
          {
           "type": "text",
           "text": "The file will tell."
          }
         ]
        },
        {
         "type": "function_call",
         "id": "000000003",
         "name": "read_file",
         "arguments": {
          "path": "notes.txt"
         }
        },
        {
         "type": "function_result",
         "call_id": "000000003",
         "name": "read_file",
         "result": "notes.txt says: buy milk.",
         "is_error": false
        }
       ],
       "generation_config": {
        "max_output_tokens": 2048,
        "temperature": 0,
        "thinking_level": "low",
        "thinking_summaries": "auto"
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
        event: interaction.created
        data: {"interaction": {"id": "v1_000000004", "object": "interaction", "model": "gemini-3-flash-preview", "status": "in_progress"}, "event_type": "interaction.created"}

        event: step.start
        data: {"index": 0, "step": {"type": "model_output"}, "event_type": "step.start"}

        event: step.delta
        data: {"index": 0, "delta": {"type": "text", "text": "It says to buy milk."}, "event_type": "step.delta"}

        event: step.stop
        data: {"index": 0, "event_type": "step.stop"}

        event: interaction.completed
        data: {"interaction": {"id": "v1_000000004", "object": "interaction", "model": "gemini-3-flash-preview", "status": "completed", "usage": {"total_tokens": 28, "total_input_tokens": 22, "total_cached_tokens": 0, "total_output_tokens": 6, "total_thought_tokens": 0}}, "event_type": "interaction.completed"}

        event: done
        data: [DONE]

  model: scripted-google-interactions/gemini-3-flash-preview
  thinking: low
...
