version: 1
metadata:
  recorded_against:
  - the scripted provider (no model wrote these replies)
  recorded_on:
  - '2027-01-02'
  models:
  - id: gpt-5
    name: ''
    api: openai-codex-responses
    provider: scripted-openai-codex-responses
    baseUrl: http://127.0.0.1:34691/openai-codex-responses/scripted-openai-codex-responses
    reasoning: true
    input:
    - text
    - image
    contextWindow: 128000
    maxTokens: 16384
    thinkingLevelMap:
      'off': null
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:34691/openai-codex-responses/scripted-openai-codex-responses/codex/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      openai-beta:
      - responses=experimental
    body: |-
      {
       "model": "gpt-5",
       "stream": true,
       "store": false,
       "input": [
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "Say hello."
          }
         ]
        }
       ],
       "max_output_tokens": 2048,
       "include": [
        "reasoning.encrypted_content"
       ],
       "reasoning": {
        "effort": "low",
        "summary": "auto"
       },
       "instructions": ""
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
        event: response.created
        data: {"type": "response.created", "response": {"id": "resp_000000001", "object": "response", "model": "gpt-5", "status": "in_progress", "output": []}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 0, "item": {"id": "msg_000000002", "type": "message", "role": "assistant", "content": [], "status": "in_progress"}}

        event: response.content_part.added
        data: {"type": "response.content_part.added", "item_id": "msg_000000002", "output_index": 0, "content_index": 0, "part": {"type": "output_text", "text": ""}}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000002", "output_index": 0, "content_index": 0, "delta": "Hello"}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000002", "output_index": 0, "content_index": 0, "delta": " there."}

        event: response.output_text.done
        data: {"type": "response.output_text.done", "item_id": "msg_000000002", "output_index": 0, "content_index": 0, "text": "Hello there."}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 0, "item": {"id": "msg_000000002", "type": "message", "role": "assistant", "content": [{"type": "output_text", "annotations": [], "text": "Hello there."}], "status": "completed"}}

        event: response.completed
        data: {"type": "response.completed", "response": {"id": "resp_000000001", "object": "response", "model": "gpt-5", "status": "completed", "incomplete_details": null, "output": [{"id": "msg_000000002", "type": "message", "role": "assistant", "content": [{"type": "output_text", "annotations": [], "text": "Hello there."}], "status": "completed"}], "usage": {"input_tokens": 2, "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens": 4, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 6}}}

  model: scripted-openai-codex-responses/gpt-5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:34691/openai-codex-responses/scripted-openai-codex-responses/codex/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      openai-beta:
      - responses=experimental
    body: |-
      {
       "model": "gpt-5",
       "stream": true,
       "store": false,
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
         },
         "strict": false
        }
       ],
       "input": [
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "Read the file notes.txt"
          }
         ]
        }
       ],
       "max_output_tokens": 2048,
       "include": [
        "reasoning.encrypted_content"
       ],
       "reasoning": {
        "effort": "low",
        "summary": "auto"
       },
       "instructions": ""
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
        event: response.created
        data: {"type": "response.created", "response": {"id": "resp_000000003", "object": "response", "model": "gpt-5", "status": "in_progress", "output": []}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 0, "item": {"id": "rs_000000004", "type": "reasoning", "summary": []}}

        event: response.reasoning_summary_part.added
        data: {"type": "response.reasoning_summary_part.added", "item_id": "rs_000000004", "output_index": 0, "summary_index": 0, "part": {"type": "summary_text", "text": ""}}

        event: response.reasoning_summary_text.delta
        data: {"type": "response.reasoning_summary_text.delta", "item_id": "rs_000000004", "output_index": 0, "summary_index": 0, "delta": "The file will tell."}

        event: response.reasoning_summary_text.done
        data: {"type": "response.reasoning_summary_text.done", "item_id": "rs_000000004", "output_index": 0, "summary_index": 0, "text": "The file will tell."}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 0, "item": {"id": "rs_000000004", "type": "reasoning", "summary": [{"type": "summary_text", "text": "The file will tell."}], "encrypted_content": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 1, "item": {"id": "fc_000000005", "type": "function_call", "call_id": "call_000000005", "name": "read_file", "arguments": "", "status": "in_progress"}}

        event: response.function_call_arguments.delta
        data: {"type": "response.function_call_arguments.delta", "item_id": "fc_000000005", "output_index": 1, "delta": "{\"path\": \""}

        event: response.function_call_arguments.delta
        data: {"type": "response.function_call_arguments.delta", "item_id": "fc_000000005", "output_index": 1, "delta": "notes.txt\"}"}

        event: response.function_call_arguments.done
        data: {"type": "response.function_call_arguments.done", "item_id": "fc_000000005", "output_index": 1, "arguments": "{\"path\": \"notes.txt\"}"}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 1, "item": {"id": "fc_000000005", "type": "function_call", "call_id": "call_000000005", "name": "read_file", "arguments": "{\"path\": \"notes.txt\"}", "status": "completed"}}

        event: response.completed
        data: {"type": "response.completed", "response": {"id": "resp_000000003", "object": "response", "model": "gpt-5", "status": "completed", "incomplete_details": null, "output": [{"id": "rs_000000004", "type": "reasoning", "summary": [{"type": "summary_text", "text": "The file will tell."}], "encrypted_content": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}, {"id": "fc_000000005", "type": "function_call", "call_id": "call_000000005", "name": "read_file", "arguments": "{\"path\": \"notes.txt\"}", "status": "completed"}], "usage": {"input_tokens": 5, "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens": 11, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 16}}}

  model: scripted-openai-codex-responses/gpt-5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:34691/openai-codex-responses/scripted-openai-codex-responses/codex/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      openai-beta:
      - responses=experimental
    body: |-
      {
       "model": "gpt-5",
       "stream": true,
       "store": false,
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
         },
         "strict": false
        }
       ],
       "input": [
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "Read the file notes.txt"
          }
         ]
        },
        {
         "type": "reasoning",
         "summary": [
          {
           "type": "summary_text",
           "text": "The file will tell."
          }
         ],
         "encrypted_content": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9",
         "id": "rs_000000004"
        },
        {
         "type": "function_call",
         "call_id": "call_000000005",
         "name": "read_file",
         "arguments": "{\"path\":\"notes.txt\"}",
         "id": "fc_000000005"
        },
        {
         "type": "function_call_output",
         "call_id": "call_000000005",
         "output": "notes.txt says: buy milk."
        }
       ],
       "max_output_tokens": 2048,
       "include": [
        "reasoning.encrypted_content"
       ],
       "reasoning": {
        "effort": "low",
        "summary": "auto"
       },
       "instructions": ""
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
        event: response.created
        data: {"type": "response.created", "response": {"id": "resp_000000006", "object": "response", "model": "gpt-5", "status": "in_progress", "output": []}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 0, "item": {"id": "msg_000000007", "type": "message", "role": "assistant", "content": [], "status": "in_progress"}}

        event: response.content_part.added
        data: {"type": "response.content_part.added", "item_id": "msg_000000007", "output_index": 0, "content_index": 0, "part": {"type": "output_text", "text": ""}}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000007", "output_index": 0, "content_index": 0, "delta": "It says to buy milk."}

        event: response.output_text.done
        data: {"type": "response.output_text.done", "item_id": "msg_000000007", "output_index": 0, "content_index": 0, "text": "It says to buy milk."}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 0, "item": {"id": "msg_000000007", "type": "message", "role": "assistant", "content": [{"type": "output_text", "annotations": [], "text": "It says to buy milk."}], "status": "completed"}}

        event: response.completed
        data: {"type": "response.completed", "response": {"id": "resp_000000006", "object": "response", "model": "gpt-5", "status": "completed", "incomplete_details": null, "output": [{"id": "msg_000000007", "type": "message", "role": "assistant", "content": [{"type": "output_text", "annotations": [], "text": "It says to buy milk."}], "status": "completed"}], "usage": {"input_tokens": 22, "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens": 6, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 28}}}

  model: scripted-openai-codex-responses/gpt-5
  thinking: low
...
