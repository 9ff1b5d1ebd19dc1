version: 1
metadata:
  recorded_against:
  - llama.cpp serving SmolLM2-135M-Instruct
  recorded_on:
  - '2027-01-02'
  models:
  - id: smollm2
    name: ''
    api: anthropic-messages
    provider: local
    baseUrl: http://127.0.0.1:45499
    reasoning: false
    input:
    - text
    contextWindow: 8192
    maxTokens: 16384
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      anthropic-version:
      - '2023-06-01'
    body: |-
      {
       "model": "smollm2",
       "stream": true,
       "max_tokens": 48,
       "messages": [
        {
         "role": "user",
         "content": [
          {
           "type": "text",
           "text": "Say hello.",
           "cache_control": {
            "type": "ephemeral"
           }
          }
         ]
        }
       ],
       "temperature": 0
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
        event: message_start
        data: {"type":"message_start","message":{"id":"chatcmpl-cxro8CgmWUiCluMDX2E9VTCKV5Mtvl9M","type":"message","role":"assistant","content":[],"model":"smollm2.gguf","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":11,"input_tokens":1,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hello"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"!"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" How"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" can"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" I"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" help"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" you"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" today"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"?"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":10}}

        event: message_stop
        data: {"type":"message_stop"}

  model: local/smollm2
  thinking: 'off'
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      anthropic-version:
      - '2023-06-01'
    body: |-
      {
       "model": "smollm2",
       "stream": true,
       "max_tokens": 48,
       "tools": [
        {
         "name": "read_file",
         "description": "Read a file.",
         "input_schema": {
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
         },
         "eager_input_streaming": true,
         "cache_control": {
          "type": "ephemeral"
         }
        }
       ],
       "messages": [
        {
         "role": "user",
         "content": [
          {
           "type": "text",
           "text": "Read the file notes.txt",
           "cache_control": {
            "type": "ephemeral"
           }
          }
         ]
        }
       ],
       "temperature": 0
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
        event: message_start
        data: {"type":"message_start","message":{"id":"chatcmpl-EG8zaNzCCBW51rpiQ1tJLduJLbgXa7xB","type":"message","role":"assistant","content":[],"model":"smollm2.gguf","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":114,"input_tokens":1,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"rwyZWqxySmQzfvSPyeEsfgzL02pm8GqN","name":"read_file"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"path"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\":"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"notes"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"."}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"txt"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\"}"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":33}}

        event: message_stop
        data: {"type":"message_stop"}

  model: local/smollm2
  thinking: 'off'
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      anthropic-version:
      - '2023-06-01'
    body: |-
      {
       "model": "smollm2",
       "stream": true,
       "max_tokens": 48,
       "tools": [
        {
         "name": "read_file",
         "description": "Read a file.",
         "input_schema": {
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
         },
         "eager_input_streaming": true,
         "cache_control": {
          "type": "ephemeral"
         }
        }
       ],
       "messages": [
        {
         "role": "user",
         "content": [
          {
           "type": "text",
           "text": "Read the file notes.txt"
          }
         ]
        },
        {
         "role": "assistant",
         "content": [
          {
           "type": "tool_use",
           "id": "rwyZWqxySmQzfvSPyeEsfgzL02pm8GqN",
           "name": "read_file",
           "input": {
            "path": "notes.txt"
           }
          }
         ]
        },
        {
         "role": "user",
         "content": [
          {
           "type": "tool_result",
           "tool_use_id": "rwyZWqxySmQzfvSPyeEsfgzL02pm8GqN",
           "content": [
            {
             "type": "text",
             "text": "notes.txt says: buy milk."
            }
           ],
           "is_error": false,
           "cache_control": {
            "type": "ephemeral"
           }
          }
         ]
        }
       ],
       "temperature": 0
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
        event: message_start
        data: {"type":"message_start","message":{"id":"chatcmpl-SbHhgSwAn74njmzTFVvlxnfFfjjGoggT","type":"message","role":"assistant","content":[],"model":"smollm2.gguf","stop_reason":null,"stop_sequence":null,"usage":{"cache_read_input_tokens":139,"input_tokens":27,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"QItIbWLfKWzjf1DZuWXOmFwgNwV8wg55","name":"read_file"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"path"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\":"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"notes"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"."}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"txt"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"}"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":33}}

        event: message_stop
        data: {"type":"message_stop"}

  model: local/smollm2
  thinking: 'off'
...
