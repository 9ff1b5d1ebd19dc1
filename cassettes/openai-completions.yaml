version: 1
metadata:
  recorded_against:
  - llama.cpp serving SmolLM2-135M-Instruct
  recorded_on:
  - '2027-01-02'
  models:
  - id: smollm2
    name: ''
    api: openai-completions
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
    uri: http://127.0.0.1:45499/v1/chat/completions
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "smollm2",
       "stream": true,
       "messages": [
        {
         "role": "user",
         "content": "Say hello."
        }
       ],
       "temperature": 0,
       "stream_options": {
        "include_usage": true
       },
       "store": false,
       "max_completion_tokens": 48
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Hello"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"!"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" How"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" can"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" I"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" help"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" you"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" today"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"?"}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[],"created":1798908024,"id":"chatcmpl-vjr1UZfH8633Rx4vyHUIZHWdbW91C7Ao","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":10,"prompt_tokens":12,"total_tokens":22,"prompt_tokens_details":{"cached_tokens":0}},"timings":{"cache_n":0,"prompt_n":12,"prompt_ms":386.018,"prompt_per_token_ms":32.168166666666664,"prompt_per_second":31.086633265806256,"predicted_n":10,"predicted_ms":470.737,"predicted_per_token_ms":47.0737,"predicted_per_second":21.243284466697965}}

        data: [DONE]

  model: local/smollm2
  thinking: 'off'
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/chat/completions
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "smollm2",
       "stream": true,
       "tools": [
        {
         "type": "function",
         "function": {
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
        }
       ],
       "messages": [
        {
         "role": "user",
         "content": "Read the file notes.txt"
        }
       ],
       "temperature": 0,
       "stream_options": {
        "include_usage": true
       },
       "store": false,
       "max_completion_tokens": 48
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798908025,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"SGWjeLPg7UizjT4YFbC71fehMoiJ8VLA","type":"function","function":{"name":"read_file","arguments":"{"}}]}}],"created":1798908026,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798908026,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"path"}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":" \""}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"notes"}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"."}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"txt"}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"}"}}]}}],"created":1798908027,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798908028,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[],"created":1798908028,"id":"chatcmpl-f2GpQh0pnWcr5BVdTEcihkr93vlXIlzc","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":33,"prompt_tokens":115,"total_tokens":148,"prompt_tokens_details":{"cached_tokens":1}},"timings":{"cache_n":1,"prompt_n":114,"prompt_ms":1272.715,"prompt_per_token_ms":11.164166666666667,"prompt_per_second":89.57229230424723,"predicted_n":33,"predicted_ms":2127.629,"predicted_per_token_ms":64.47360606060606,"predicted_per_second":15.510222881902813}}

        data: [DONE]

  model: local/smollm2
  thinking: 'off'
- request:
    method: POST
    uri: http://127.0.0.1:45499/v1/chat/completions
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "smollm2",
       "stream": true,
       "tools": [
        {
         "type": "function",
         "function": {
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
        }
       ],
       "messages": [
        {
         "role": "user",
         "content": "Read the file notes.txt"
        },
        {
         "role": "assistant",
         "content": null,
         "tool_calls": [
          {
           "id": "SGWjeLPg7UizjT4YFbC71fehMoiJ8VLA",
           "type": "function",
           "function": {
            "name": "read_file",
            "arguments": "{\"path\":\"notes.txt\"}"
           }
          }
         ]
        },
        {
         "role": "tool",
         "tool_call_id": "SGWjeLPg7UizjT4YFbC71fehMoiJ8VLA",
         "content": "notes.txt says: buy milk."
        }
       ],
       "temperature": 0,
       "stream_options": {
        "include_usage": true
       },
       "store": false,
       "max_completion_tokens": 48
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798908030,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"smpYtnR35Fj622rgUSf0Zg7W6j2iEWDo","type":"function","function":{"name":"read_file","arguments":"{"}}]}}],"created":1798908030,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"path"}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":" \""}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"notes"}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"."}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"txt"}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798908031,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798908032,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[],"created":1798908032,"id":"chatcmpl-JF1VqFQc7f3JasHCOR4Ibcw0UcvpaMhd","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":33,"prompt_tokens":166,"total_tokens":199,"prompt_tokens_details":{"cached_tokens":139}},"timings":{"cache_n":139,"prompt_n":27,"prompt_ms":1952.82,"prompt_per_token_ms":72.32666666666667,"prompt_per_second":13.826159093003966,"predicted_n":33,"predicted_ms":2337.34,"predicted_per_token_ms":70.82848484848485,"predicted_per_second":14.118613466590226}}

        data: [DONE]

  model: local/smollm2
  thinking: 'off'
...
