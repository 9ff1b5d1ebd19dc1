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
    baseUrl: http://127.0.0.1:45511/v1
    reasoning: false
    input:
    - text
    contextWindow: 8192
    maxTokens: 16384
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:45511/v1/chat/completions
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Hello"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"!"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" How"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" can"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" I"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" help"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" you"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" today"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"?"}}],"created":1798906231,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798906232,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[],"created":1798906232,"id":"chatcmpl-MRDSe1weP0sl7KIsoYvUIZD29vTiLBY7","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":10,"prompt_tokens":12,"total_tokens":22,"prompt_tokens_details":{"cached_tokens":0}},"timings":{"cache_n":0,"prompt_n":12,"prompt_ms":123.033,"prompt_per_token_ms":10.25275,"prompt_per_second":97.53480773451025,"predicted_n":10,"predicted_ms":165.752,"predicted_per_token_ms":16.575200000000002,"predicted_per_second":60.331097060668945}}

        data: [DONE]

  model: local/smollm2
- request:
    method: POST
    uri: http://127.0.0.1:45511/v1/chat/completions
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"tHPoNIjUZgxAuXGaNqBryuCVc0T482w6","type":"function","function":{"name":"read_file","arguments":"{"}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"path"}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":" \""}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"notes"}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"."}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"txt"}}]}}],"created":1798906232,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"}"}}]}}],"created":1798906233,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798906233,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[],"created":1798906233,"id":"chatcmpl-9oYhRbpavmEWiDkTmfBLHt6b0D65JxNk","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":33,"prompt_tokens":115,"total_tokens":148,"prompt_tokens_details":{"cached_tokens":1}},"timings":{"cache_n":1,"prompt_n":114,"prompt_ms":384.864,"prompt_per_token_ms":3.376,"prompt_per_second":296.2085308056872,"predicted_n":33,"predicted_ms":753.666,"predicted_per_token_ms":22.83836363636364,"predicted_per_second":43.785974158314154}}

        data: [DONE]

  model: local/smollm2
- request:
    method: POST
    uri: http://127.0.0.1:45511/v1/chat/completions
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
           "id": "tHPoNIjUZgxAuXGaNqBryuCVc0T482w6",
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
         "tool_call_id": "tHPoNIjUZgxAuXGaNqBryuCVc0T482w6",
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
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798906233,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"OOAZcS2gc6oqWsmVCfopJBCtAa2SgXXj","type":"function","function":{"name":"read_file","arguments":"{"}}]}}],"created":1798906233,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798906233,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"path"}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":" \""}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"notes"}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"."}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"txt"}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[],"created":1798906234,"id":"chatcmpl-dF1mfJ1jiTAAtaAkEieTeFelXJMVWe2n","model":"smollm2.gguf","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":33,"prompt_tokens":166,"total_tokens":199,"prompt_tokens_details":{"cached_tokens":139}},"timings":{"cache_n":139,"prompt_n":27,"prompt_ms":438.131,"prompt_per_token_ms":16.22707407407407,"prompt_per_second":61.62540427406416,"predicted_n":33,"predicted_ms":769.711,"predicted_per_token_ms":23.324575757575758,"predicted_per_second":42.873234239864054}}

        data: [DONE]

  model: local/smollm2
...
