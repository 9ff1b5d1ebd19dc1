version: 1
metadata:
  recorded_against:
  - llama.cpp serving SmolLM2-135M-Instruct
  recorded_on:
  - '2027-01-02'
  models:
  - id: smollm2
    name: ''
    api: openai-responses
    provider: local
    baseUrl: http://127.0.0.1:45499/v1
    reasoning: false
    input:
    - text
    contextWindow: 8192
    maxTokens: 16384
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "smollm2",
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
       "max_output_tokens": 48,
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
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_ZF2VMInW0WofAzRB0OetwwbeCYSqJoZq","object":"response","status":"in_progress"}}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_ZF2VMInW0WofAzRB0OetwwbeCYSqJoZq","object":"response","status":"in_progress"}}

        event: response.output_item.added
        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","role":"assistant","status":"in_progress","type":"message"}}

        event: response.content_part.added
        data: {"type":"response.content_part.added","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","part":{"type":"output_text","text":""}}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":"Hello"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":"!"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":" How"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":" can"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":" I"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":" help"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":" you"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":" today"}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","delta":"?"}

        event: response.output_text.done
        data: {"type":"response.output_text.done","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","text":"Hello! How can I help you today?"}

        event: response.content_part.done
        data: {"type":"response.content_part.done","item_id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Hello! How can I help you today?"}}

        event: response.output_item.done
        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Hello! How can I help you today?"}],"role":"assistant"}}

        event: response.completed
        data: {"type":"response.completed","response":{"id":"resp_ZF2VMInW0WofAzRB0OetwwbeCYSqJoZq","object":"response","created_at":1798908032,"status":"completed","model":"smollm2.gguf","output":[{"type":"message","status":"completed","id":"msg_tc0hE3GBnIpRwbaJJ51e6k6PzZIg6KZd","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Hello! How can I help you today?"}],"role":"assistant"}],"usage":{"input_tokens":12,"output_tokens":10,"total_tokens":22,"input_tokens_details":{"cached_tokens":11}}}}

  model: local/smollm2
  thinking: 'off'
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "smollm2",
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
         }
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
       "max_output_tokens": 48,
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
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_4zpfzodftnpCKQ8KyQhMlvfIia0NN8GH","object":"response","status":"in_progress"}}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_4zpfzodftnpCKQ8KyQhMlvfIia0NN8GH","object":"response","status":"in_progress"}}

        event: response.output_item.added
        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ","name":"read_file","type":"function_call","status":"in_progress"}}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"path","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"notes","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":".","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"txt","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"\"}","item_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ"}

        event: response.output_item.done
        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\"path\": \"notes.txt\"}","call_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ","name":"read_file"}}

        event: response.completed
        data: {"type":"response.completed","response":{"id":"resp_4zpfzodftnpCKQ8KyQhMlvfIia0NN8GH","object":"response","created_at":1798908034,"status":"completed","model":"smollm2.gguf","output":[{"type":"function_call","status":"completed","arguments":"{\"path\": \"notes.txt\"}","call_id":"fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ","name":"read_file"}],"usage":{"input_tokens":115,"output_tokens":33,"total_tokens":148,"input_tokens_details":{"cached_tokens":114}}}}

  model: local/smollm2
  thinking: 'off'
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "smollm2",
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
         }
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
         "type": "function_call",
         "call_id": "fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ",
         "name": "read_file",
         "arguments": "{\"path\":\"notes.txt\"}"
        },
        {
         "type": "function_call_output",
         "call_id": "fc_tqJMfLm2i56evBuZmTQKe7MNCVTIGDSQ",
         "output": "notes.txt says: buy milk."
        }
       ],
       "max_output_tokens": 48,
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
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_lWM2y87148ekJqT2emcX01xt26CC1A9J","object":"response","status":"in_progress"}}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_lWM2y87148ekJqT2emcX01xt26CC1A9J","object":"response","status":"in_progress"}}

        event: response.output_item.added
        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8","name":"read_file","type":"function_call","status":"in_progress"}}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"path","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"notes","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":".","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"txt","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","delta":"}","item_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8"}

        event: response.output_item.done
        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\"path\": \"notes.txt\"}","call_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8","name":"read_file"}}

        event: response.completed
        data: {"type":"response.completed","response":{"id":"resp_lWM2y87148ekJqT2emcX01xt26CC1A9J","object":"response","created_at":1798908037,"status":"completed","model":"smollm2.gguf","output":[{"type":"function_call","status":"completed","arguments":"{\"path\": \"notes.txt\"}","call_id":"fc_dvEoGSODhxPmuOrXhLVBU0v3Xlv2LTN8","name":"read_file"}],"usage":{"input_tokens":166,"output_tokens":33,"total_tokens":199,"input_tokens_details":{"cached_tokens":139}}}}

  model: local/smollm2
  thinking: 'off'
...
