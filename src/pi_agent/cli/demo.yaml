version: 1
metadata:
  recorded_against:
  - the scripted provider (no model wrote these replies)
  recorded_on:
  - '2027-01-02'
  models:
  - id: claude-sonnet-5
    name: Claude Sonnet 5
    api: anthropic-messages
    provider: anthropic
    baseUrl: http://127.0.0.1:39157/anthropic-messages/anthropic
    reasoning: true
    input:
    - text
    - image
    cost:
      input: 2.0
      output: 10.0
      cacheRead: 0.2
      cacheWrite: 2.5
    contextWindow: 1000000
    maxTokens: 128000
    thinkingLevelMap:
      minimal: null
      low: low
      medium: medium
      high: high
      xhigh: xhigh
      max: max
    compat:
      supportsTemperature: false
      supportsStrictTools: true
      supportsOutputSchema: true
  - id: gpt-5.5
    name: GPT-5.5
    api: openai-responses
    provider: openai
    baseUrl: http://127.0.0.1:39157/openai-responses/openai
    reasoning: true
    input:
    - text
    - image
    cost:
      input: 5.0
      output: 30.0
      cacheRead: 0.5
      tiers:
      - input: 10.0
        output: 45.0
        cacheRead: 1.0
        inputTokensAbove: 272000
    contextWindow: 922000
    maxTokens: 128000
    thinkingLevelMap:
      'off': none
      minimal: null
      low: low
      medium: medium
      high: high
      xhigh: xhigh
      max: null
    compat:
      supportsTemperature: false
      priorityPriceFactor: 2.5
      supportsMidConvoSystemMessages: true
      supportsMaxOutputTokens: false
      supportsLongCacheRetention: false
      supportsExplicitPromptCacheMode: false
  - id: gemini-3.5-flash
    name: Gemini 3.5 Flash
    api: google-generative-ai
    provider: google
    baseUrl: http://127.0.0.1:39157/google-generative-ai/google
    reasoning: true
    input:
    - text
    - image
    cost:
      input: 1.5
      output: 9.0
      cacheRead: 0.15
    contextWindow: 1048576
    maxTokens: 65536
    thinkingLevelMap:
      minimal: minimal
      low: low
      medium: medium
      high: high
      xhigh: null
      max: null
      'off': null
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:39157/anthropic-messages/anthropic/v1/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      anthropic-version:
      - '2023-06-01'
    body: |-
      {
       "model": "claude-sonnet-5",
       "stream": true,
       "max_tokens": 128000,
       "system": [
        {
         "type": "text",
         "text": "You are a coding agent.",
         "cache_control": {
          "type": "ephemeral"
         }
        }
       ],
       "tools": [
        {
         "name": "read",
         "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string",
            "description": "Absolute, or relative to the working directory"
           },
           "offset": {
            "type": "number",
            "description": "First line to show, counted from 1"
           },
           "limit": {
            "type": "number",
            "description": "Most lines to show"
           }
          },
          "required": [
           "path"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "bash",
         "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
         "input_schema": {
          "type": "object",
          "properties": {
           "command": {
            "type": "string"
           },
           "timeout": {
            "type": "number",
            "description": "Seconds. Default: no limit"
           }
          },
          "required": [
           "command"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "edit",
         "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "edits": {
            "type": "array",
            "items": {
             "type": "object",
             "properties": {
              "oldText": {
               "type": "string",
               "description": "Copied exactly from the file"
              },
              "newText": {
               "type": "string"
              }
             },
             "required": [
              "oldText",
              "newText"
             ]
            }
           }
          },
          "required": [
           "path",
           "edits"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "write",
         "description": "Create a file, with any missing directories, or replace all of its content.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "content": {
            "type": "string"
           }
          },
          "required": [
           "path",
           "content"
          ]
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
           "text": "The tests fail. Find out why, and fix it.",
           "cache_control": {
            "type": "ephemeral"
           }
          }
         ]
        }
       ],
       "thinking": {
        "type": "adaptive",
        "display": "summarized"
       },
       "output_config": {
        "effort": "low"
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
        event: message_start
        data: {"type": "message_start", "message": {"id": "msg_000000001", "type": "message", "role": "assistant", "model": "claude-sonnet-5", "content": [], "stop_reason": null, "usage": {"input_tokens": 12, "cache_creation_input_tokens": 1840, "cache_read_input_tokens": 0, "output_tokens": 1}}}

        event: ping
        data: {"type": "ping"}

        event: content_block_start
        data: {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "", "signature": ""}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Run the tests first, "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "to see what fails."}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}}

        event: content_block_stop
        data: {"type": "content_block_stop", "index": 0}

        event: content_block_start
        data: {"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "toolu_000000002", "name": "bash", "input": {}}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": ""}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "{\"command\": \"pyt"}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "hon -m unittest\"}"}}

        event: content_block_stop
        data: {"type": "content_block_stop", "index": 1}

        event: message_delta
        data: {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 96, "output_tokens_details": {"thinking_tokens": 0}}}

        event: message_stop
        data: {"type": "message_stop"}

  model: anthropic/claude-sonnet-5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39157/anthropic-messages/anthropic/v1/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      anthropic-version:
      - '2023-06-01'
    body: |-
      {
       "model": "claude-sonnet-5",
       "stream": true,
       "max_tokens": 128000,
       "system": [
        {
         "type": "text",
         "text": "You are a coding agent.",
         "cache_control": {
          "type": "ephemeral"
         }
        }
       ],
       "tools": [
        {
         "name": "read",
         "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string",
            "description": "Absolute, or relative to the working directory"
           },
           "offset": {
            "type": "number",
            "description": "First line to show, counted from 1"
           },
           "limit": {
            "type": "number",
            "description": "Most lines to show"
           }
          },
          "required": [
           "path"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "bash",
         "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
         "input_schema": {
          "type": "object",
          "properties": {
           "command": {
            "type": "string"
           },
           "timeout": {
            "type": "number",
            "description": "Seconds. Default: no limit"
           }
          },
          "required": [
           "command"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "edit",
         "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "edits": {
            "type": "array",
            "items": {
             "type": "object",
             "properties": {
              "oldText": {
               "type": "string",
               "description": "Copied exactly from the file"
              },
              "newText": {
               "type": "string"
              }
             },
             "required": [
              "oldText",
              "newText"
             ]
            }
           }
          },
          "required": [
           "path",
           "edits"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "write",
         "description": "Create a file, with any missing directories, or replace all of its content.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "content": {
            "type": "string"
           }
          },
          "required": [
           "path",
           "content"
          ]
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
           "text": "The tests fail. Find out why, and fix it."
          }
         ]
        },
        {
         "role": "assistant",
         "content": [
          {
           "type": "thinking",
           "thinking": "Run the tests first, to see what fails.",
           "signature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"
          },
          {
           "type": "tool_use",
           "id": "toolu_000000002",
           "name": "bash",
           "input": {
            "command": "python -m unittest"
           }
          }
         ]
        },
        {
         "role": "user",
         "content": [
          {
           "type": "tool_result",
           "tool_use_id": "toolu_000000002",
           "content": [
            {
             "type": "text",
             "text": ".F\n======================================================================\nFAIL: test_no_cent_is_lost (test_bill.SplitTest.test_no_cent_is_lost)\n----------------------------------------------------------------------\nTraceback (most recent call last):\n  File \"<cassette:cwd>/test_bill.py\", line 11, in test_no_cent_is_lost\n    self.assertEqual(sum(split(1000, 3)), 1000)\nAssertionError: 999 != 1000\n\n----------------------------------------------------------------------\nRan 2 tests in 0.003s\n\nFAILED (failures=1)\n\n[The command exited with code 1.]"
            }
           ],
           "is_error": true,
           "cache_control": {
            "type": "ephemeral"
           }
          }
         ]
        }
       ],
       "thinking": {
        "type": "adaptive",
        "display": "summarized"
       },
       "output_config": {
        "effort": "low"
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
        event: message_start
        data: {"type": "message_start", "message": {"id": "msg_000000003", "type": "message", "role": "assistant", "model": "claude-sonnet-5", "content": [], "stop_reason": null, "usage": {"input_tokens": 8, "cache_creation_input_tokens": 310, "cache_read_input_tokens": 1840, "output_tokens": 1}}}

        event: ping
        data: {"type": "ping"}

        event: content_block_start
        data: {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "One "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "cent "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "goes "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "missing. "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "I "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "will "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "read "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "the "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "code."}}

        event: content_block_stop
        data: {"type": "content_block_stop", "index": 0}

        event: content_block_start
        data: {"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "toolu_000000004", "name": "read", "input": {}}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": ""}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "{\"path\": "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "\"bill.py\"}"}}

        event: content_block_stop
        data: {"type": "content_block_stop", "index": 1}

        event: message_delta
        data: {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 61, "output_tokens_details": {"thinking_tokens": 0}}}

        event: message_stop
        data: {"type": "message_stop"}

  model: anthropic/claude-sonnet-5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39157/anthropic-messages/anthropic/v1/messages
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
      anthropic-version:
      - '2023-06-01'
    body: |-
      {
       "model": "claude-sonnet-5",
       "stream": true,
       "max_tokens": 128000,
       "system": [
        {
         "type": "text",
         "text": "You are a coding agent.",
         "cache_control": {
          "type": "ephemeral"
         }
        }
       ],
       "tools": [
        {
         "name": "read",
         "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string",
            "description": "Absolute, or relative to the working directory"
           },
           "offset": {
            "type": "number",
            "description": "First line to show, counted from 1"
           },
           "limit": {
            "type": "number",
            "description": "Most lines to show"
           }
          },
          "required": [
           "path"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "bash",
         "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
         "input_schema": {
          "type": "object",
          "properties": {
           "command": {
            "type": "string"
           },
           "timeout": {
            "type": "number",
            "description": "Seconds. Default: no limit"
           }
          },
          "required": [
           "command"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "edit",
         "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "edits": {
            "type": "array",
            "items": {
             "type": "object",
             "properties": {
              "oldText": {
               "type": "string",
               "description": "Copied exactly from the file"
              },
              "newText": {
               "type": "string"
              }
             },
             "required": [
              "oldText",
              "newText"
             ]
            }
           }
          },
          "required": [
           "path",
           "edits"
          ]
         },
         "eager_input_streaming": true
        },
        {
         "name": "write",
         "description": "Create a file, with any missing directories, or replace all of its content.",
         "input_schema": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "content": {
            "type": "string"
           }
          },
          "required": [
           "path",
           "content"
          ]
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
           "text": "The tests fail. Find out why, and fix it."
          }
         ]
        },
        {
         "role": "assistant",
         "content": [
          {
           "type": "thinking",
           "thinking": "Run the tests first, to see what fails.",
           "signature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"
          },
          {
           "type": "tool_use",
           "id": "toolu_000000002",
           "name": "bash",
           "input": {
            "command": "python -m unittest"
           }
          }
         ]
        },
        {
         "role": "user",
         "content": [
          {
           "type": "tool_result",
           "tool_use_id": "toolu_000000002",
           "content": [
            {
             "type": "text",
             "text": ".F\n======================================================================\nFAIL: test_no_cent_is_lost (test_bill.SplitTest.test_no_cent_is_lost)\n----------------------------------------------------------------------\nTraceback (most recent call last):\n  File \"<cassette:cwd>/test_bill.py\", line 11, in test_no_cent_is_lost\n    self.assertEqual(sum(split(1000, 3)), 1000)\nAssertionError: 999 != 1000\n\n----------------------------------------------------------------------\nRan 2 tests in 0.003s\n\nFAILED (failures=1)\n\n[The command exited with code 1.]"
            }
           ],
           "is_error": true
          }
         ]
        },
        {
         "role": "assistant",
         "content": [
          {
           "type": "text",
           "text": "One cent goes missing. I will read the code."
          },
          {
           "type": "tool_use",
           "id": "toolu_000000004",
           "name": "read",
           "input": {
            "path": "bill.py"
           }
          }
         ]
        },
        {
         "role": "user",
         "content": [
          {
           "type": "tool_result",
           "tool_use_id": "toolu_000000004",
           "content": [
            {
             "type": "text",
             "text": "def split(total_cents, people):\n    \"\"\"Each person's share of a bill.\"\"\"\n    return [total_cents // people] * people\n"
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
       "thinking": {
        "type": "adaptive",
        "display": "summarized"
       },
       "output_config": {
        "effort": "low"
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
        event: message_start
        data: {"type": "message_start", "message": {"id": "msg_000000005", "type": "message", "role": "assistant", "model": "claude-sonnet-5", "content": [], "stop_reason": null, "usage": {"input_tokens": 8, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 2150, "output_tokens": 1}}}

        event: ping
        data: {"type": "ping"}

        event: content_block_start
        data: {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "The "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "division "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "rounds "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "down, "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "so "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "I "}}

        event: content_block_delta
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "will"}}

        event: error
        data: {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}

  model: anthropic/claude-sonnet-5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39157/openai-responses/openai/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "gpt-5.5",
       "stream": true,
       "store": false,
       "tools": [
        {
         "type": "function",
         "name": "read",
         "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
         "parameters": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string",
            "description": "Absolute, or relative to the working directory"
           },
           "offset": {
            "type": "number",
            "description": "First line to show, counted from 1"
           },
           "limit": {
            "type": "number",
            "description": "Most lines to show"
           }
          },
          "required": [
           "path"
          ]
         },
         "strict": false
        },
        {
         "type": "function",
         "name": "bash",
         "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
         "parameters": {
          "type": "object",
          "properties": {
           "command": {
            "type": "string"
           },
           "timeout": {
            "type": "number",
            "description": "Seconds. Default: no limit"
           }
          },
          "required": [
           "command"
          ]
         },
         "strict": false
        },
        {
         "type": "function",
         "name": "edit",
         "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
         "parameters": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "edits": {
            "type": "array",
            "items": {
             "type": "object",
             "properties": {
              "oldText": {
               "type": "string",
               "description": "Copied exactly from the file"
              },
              "newText": {
               "type": "string"
              }
             },
             "required": [
              "oldText",
              "newText"
             ]
            }
           }
          },
          "required": [
           "path",
           "edits"
          ]
         },
         "strict": false
        },
        {
         "type": "function",
         "name": "write",
         "description": "Create a file, with any missing directories, or replace all of its content.",
         "parameters": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "content": {
            "type": "string"
           }
          },
          "required": [
           "path",
           "content"
          ]
         },
         "strict": false
        }
       ],
       "input": [
        {
         "role": "developer",
         "content": "You are a coding agent."
        },
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "The tests fail. Find out why, and fix it."
          }
         ]
        },
        {
         "type": "message",
         "role": "assistant",
         "id": "msg_item_2",
         "status": "completed",
         "content": [
          {
           "type": "output_text",
           "text": "Run the tests first, to see what fails.",
           "annotations": []
          }
         ]
        },
        {
         "type": "function_call",
         "call_id": "toolu_000000002",
         "name": "bash",
         "arguments": "{\"command\":\"python -m unittest\"}"
        },
        {
         "type": "function_call_output",
         "call_id": "toolu_000000002",
         "output": ".F\n======================================================================\nFAIL: test_no_cent_is_lost (test_bill.SplitTest.test_no_cent_is_lost)\n----------------------------------------------------------------------\nTraceback (most recent call last):\n  File \"<cassette:cwd>/test_bill.py\", line 11, in test_no_cent_is_lost\n    self.assertEqual(sum(split(1000, 3)), 1000)\nAssertionError: 999 != 1000\n\n----------------------------------------------------------------------\nRan 2 tests in 0.003s\n\nFAILED (failures=1)\n\n[The command exited with code 1.]"
        },
        {
         "type": "message",
         "role": "assistant",
         "id": "msg_item_5",
         "status": "completed",
         "content": [
          {
           "type": "output_text",
           "text": "One cent goes missing. I will read the code.",
           "annotations": []
          }
         ]
        },
        {
         "type": "function_call",
         "call_id": "toolu_000000004",
         "name": "read",
         "arguments": "{\"path\":\"bill.py\"}"
        },
        {
         "type": "function_call_output",
         "call_id": "toolu_000000004",
         "output": "def split(total_cents, people):\n    \"\"\"Each person's share of a bill.\"\"\"\n    return [total_cents // people] * people\n"
        },
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "Carry on."
          }
         ]
        }
       ],
       "include": [
        "reasoning.encrypted_content"
       ],
       "reasoning": {
        "effort": "low",
        "summary": "auto"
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
        event: response.created
        data: {"type": "response.created", "response": {"id": "resp_000000006", "object": "response", "model": "gpt-5.5", "status": "in_progress", "output": []}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 0, "item": {"id": "rs_000000007", "type": "reasoning", "summary": []}}

        event: response.reasoning_summary_part.added
        data: {"type": "response.reasoning_summary_part.added", "item_id": "rs_000000007", "output_index": 0, "summary_index": 0, "part": {"type": "summary_text", "text": ""}}

        event: response.reasoning_summary_text.delta
        data: {"type": "response.reasoning_summary_text.delta", "item_id": "rs_000000007", "output_index": 0, "summary_index": 0, "delta": "Floor division drops the remainder. "}

        event: response.reasoning_summary_text.delta
        data: {"type": "response.reasoning_summary_text.delta", "item_id": "rs_000000007", "output_index": 0, "summary_index": 0, "delta": "Hand it out, a cent each."}

        event: response.reasoning_summary_text.done
        data: {"type": "response.reasoning_summary_text.done", "item_id": "rs_000000007", "output_index": 0, "summary_index": 0, "text": "Floor division drops the remainder. Hand it out, a cent each."}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 0, "item": {"id": "rs_000000007", "type": "reasoning", "summary": [{"type": "summary_text", "text": "Floor division drops the remainder. Hand it out, a cent each."}], "encrypted_content": "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 1, "item": {"id": "fc_000000008", "type": "function_call", "call_id": "call_000000008", "name": "edit", "arguments": "", "status": "in_progress"}}

        event: response.function_call_arguments.delta
        data: {"type": "response.function_call_arguments.delta", "item_id": "fc_000000008", "output_index": 1, "delta": "{\"path\": \"bill.py\", \"edits\": [{\"oldText\": \"    return [total_cents // people] * people\", \"newText\": \"    s"}

        event: response.function_call_arguments.delta
        data: {"type": "response.function_call_arguments.delta", "item_id": "fc_000000008", "output_index": 1, "delta": "hare, extra = divmod(total_cents, people)\\n    return [share + 1] * extra + [share] * (people - extra)\"}]}"}

        event: response.function_call_arguments.done
        data: {"type": "response.function_call_arguments.done", "item_id": "fc_000000008", "output_index": 1, "arguments": "{\"path\": \"bill.py\", \"edits\": [{\"oldText\": \"    return [total_cents // people] * people\", \"newText\": \"    share, extra = divmod(total_cents, people)\\n    return [share + 1] * extra + [share] * (people - extra)\"}]}"}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 1, "item": {"id": "fc_000000008", "type": "function_call", "call_id": "call_000000008", "name": "edit", "arguments": "{\"path\": \"bill.py\", \"edits\": [{\"oldText\": \"    return [total_cents // people] * people\", \"newText\": \"    share, extra = divmod(total_cents, people)\\n    return [share + 1] * extra + [share] * (people - extra)\"}]}", "status": "completed"}}

        event: response.completed
        data: {"type": "response.completed", "response": {"id": "resp_000000006", "object": "response", "model": "gpt-5.5", "status": "completed", "incomplete_details": null, "output": [{"id": "rs_000000007", "type": "reasoning", "summary": [{"type": "summary_text", "text": "Floor division drops the remainder. Hand it out, a cent each."}], "encrypted_content": "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"}, {"id": "fc_000000008", "type": "function_call", "call_id": "call_000000008", "name": "edit", "arguments": "{\"path\": \"bill.py\", \"edits\": [{\"oldText\": \"    return [total_cents // people] * people\", \"newText\": \"    share, extra = divmod(total_cents, people)\\n    return [share + 1] * extra + [share] * (people - extra)\"}]}", "status": "completed"}], "usage": {"input_tokens": 1710, "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens": 238, "output_tokens_details": {"reasoning_tokens": 128}, "total_tokens": 1948}}}

  model: openai/gpt-5.5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39157/openai-responses/openai/responses
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "model": "gpt-5.5",
       "stream": true,
       "store": false,
       "tools": [
        {
         "type": "function",
         "name": "read",
         "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
         "parameters": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string",
            "description": "Absolute, or relative to the working directory"
           },
           "offset": {
            "type": "number",
            "description": "First line to show, counted from 1"
           },
           "limit": {
            "type": "number",
            "description": "Most lines to show"
           }
          },
          "required": [
           "path"
          ]
         },
         "strict": false
        },
        {
         "type": "function",
         "name": "bash",
         "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
         "parameters": {
          "type": "object",
          "properties": {
           "command": {
            "type": "string"
           },
           "timeout": {
            "type": "number",
            "description": "Seconds. Default: no limit"
           }
          },
          "required": [
           "command"
          ]
         },
         "strict": false
        },
        {
         "type": "function",
         "name": "edit",
         "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
         "parameters": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "edits": {
            "type": "array",
            "items": {
             "type": "object",
             "properties": {
              "oldText": {
               "type": "string",
               "description": "Copied exactly from the file"
              },
              "newText": {
               "type": "string"
              }
             },
             "required": [
              "oldText",
              "newText"
             ]
            }
           }
          },
          "required": [
           "path",
           "edits"
          ]
         },
         "strict": false
        },
        {
         "type": "function",
         "name": "write",
         "description": "Create a file, with any missing directories, or replace all of its content.",
         "parameters": {
          "type": "object",
          "properties": {
           "path": {
            "type": "string"
           },
           "content": {
            "type": "string"
           }
          },
          "required": [
           "path",
           "content"
          ]
         },
         "strict": false
        }
       ],
       "input": [
        {
         "role": "developer",
         "content": "You are a coding agent."
        },
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "The tests fail. Find out why, and fix it."
          }
         ]
        },
        {
         "type": "message",
         "role": "assistant",
         "id": "msg_item_2",
         "status": "completed",
         "content": [
          {
           "type": "output_text",
           "text": "Run the tests first, to see what fails.",
           "annotations": []
          }
         ]
        },
        {
         "type": "function_call",
         "call_id": "toolu_000000002",
         "name": "bash",
         "arguments": "{\"command\":\"python -m unittest\"}"
        },
        {
         "type": "function_call_output",
         "call_id": "toolu_000000002",
         "output": ".F\n======================================================================\nFAIL: test_no_cent_is_lost (test_bill.SplitTest.test_no_cent_is_lost)\n----------------------------------------------------------------------\nTraceback (most recent call last):\n  File \"<cassette:cwd>/test_bill.py\", line 11, in test_no_cent_is_lost\n    self.assertEqual(sum(split(1000, 3)), 1000)\nAssertionError: 999 != 1000\n\n----------------------------------------------------------------------\nRan 2 tests in 0.003s\n\nFAILED (failures=1)\n\n[The command exited with code 1.]"
        },
        {
         "type": "message",
         "role": "assistant",
         "id": "msg_item_5",
         "status": "completed",
         "content": [
          {
           "type": "output_text",
           "text": "One cent goes missing. I will read the code.",
           "annotations": []
          }
         ]
        },
        {
         "type": "function_call",
         "call_id": "toolu_000000004",
         "name": "read",
         "arguments": "{\"path\":\"bill.py\"}"
        },
        {
         "type": "function_call_output",
         "call_id": "toolu_000000004",
         "output": "def split(total_cents, people):\n    \"\"\"Each person's share of a bill.\"\"\"\n    return [total_cents // people] * people\n"
        },
        {
         "role": "user",
         "content": [
          {
           "type": "input_text",
           "text": "Carry on."
          }
         ]
        },
        {
         "type": "reasoning",
         "summary": [
          {
           "type": "summary_text",
           "text": "Floor division drops the remainder. Hand it out, a cent each."
          }
         ],
         "encrypted_content": "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b",
         "id": "rs_000000007"
        },
        {
         "type": "function_call",
         "call_id": "call_000000008",
         "name": "edit",
         "arguments": "{\"path\":\"bill.py\",\"edits\":[{\"oldText\":\"    return [total_cents // people] * people\",\"newText\":\"    share, extra = divmod(total_cents, people)\\n    return [share + 1] * extra + [share] * (people - extra)\"}]}",
         "id": "fc_000000008"
        },
        {
         "type": "function_call_output",
         "call_id": "call_000000008",
         "output": "Made 1 replacement in bill.py."
        }
       ],
       "include": [
        "reasoning.encrypted_content"
       ],
       "reasoning": {
        "effort": "low",
        "summary": "auto"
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
        event: response.created
        data: {"type": "response.created", "response": {"id": "resp_000000009", "object": "response", "model": "gpt-5.5", "status": "in_progress", "output": []}}

        event: response.output_item.added
        data: {"type": "response.output_item.added", "output_index": 0, "item": {"id": "msg_000000010", "type": "message", "role": "assistant", "content": [], "status": "in_progress"}}

        event: response.content_part.added
        data: {"type": "response.content_part.added", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "part": {"type": "output_text", "text": ""}}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "The "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "first "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "few "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "people "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "now "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "pay "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "one "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "cent "}

        event: response.output_text.delta
        data: {"type": "response.output_text.delta", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "delta": "more."}

        event: response.output_text.done
        data: {"type": "response.output_text.done", "item_id": "msg_000000010", "output_index": 0, "content_index": 0, "text": "The first few people now pay one cent more."}

        event: response.output_item.done
        data: {"type": "response.output_item.done", "output_index": 0, "item": {"id": "msg_000000010", "type": "message", "role": "assistant", "content": [{"type": "output_text", "annotations": [], "text": "The first few people now pay one cent more."}], "status": "completed"}}

        event: response.completed
        data: {"type": "response.completed", "response": {"id": "resp_000000009", "object": "response", "model": "gpt-5.5", "status": "completed", "incomplete_details": null, "output": [{"id": "msg_000000010", "type": "message", "role": "assistant", "content": [{"type": "output_text", "annotations": [], "text": "The first few people now pay one cent more."}], "status": "completed"}], "usage": {"input_tokens": 1954, "input_tokens_details": {"cached_tokens": 1664, "cache_write_tokens": 0}, "output_tokens": 24, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 1978}}}

  model: openai/gpt-5.5
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39157/google-generative-ai/google/models/gemini-3.5-flash:streamGenerateContent?alt=sse
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "systemInstruction": {
        "parts": [
         {
          "text": "You are a coding agent."
         }
        ]
       },
       "tools": [
        {
         "functionDeclarations": [
          {
           "name": "read",
           "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "path": {
              "type": "string",
              "description": "Absolute, or relative to the working directory"
             },
             "offset": {
              "type": "number",
              "description": "First line to show, counted from 1"
             },
             "limit": {
              "type": "number",
              "description": "Most lines to show"
             }
            },
            "required": [
             "path"
            ]
           }
          },
          {
           "name": "bash",
           "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "command": {
              "type": "string"
             },
             "timeout": {
              "type": "number",
              "description": "Seconds. Default: no limit"
             }
            },
            "required": [
             "command"
            ]
           }
          },
          {
           "name": "edit",
           "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "path": {
              "type": "string"
             },
             "edits": {
              "type": "array",
              "items": {
               "type": "object",
               "properties": {
                "oldText": {
                 "type": "string",
                 "description": "Copied exactly from the file"
                },
                "newText": {
                 "type": "string"
                }
               },
               "required": [
                "oldText",
                "newText"
               ]
              }
             }
            },
            "required": [
             "path",
             "edits"
            ]
           }
          },
          {
           "name": "write",
           "description": "Create a file, with any missing directories, or replace all of its content.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "path": {
              "type": "string"
             },
             "content": {
              "type": "string"
             }
            },
            "required": [
             "path",
             "content"
            ]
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
           "text": "The tests fail. Find out why, and fix it."
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "Run the tests first, to see what fails."
          },
          {
           "functionCall": {
            "name": "bash",
            "args": {
             "command": "python -m unittest"
            },
            "id": "toolu_000000002"
           },
           "thoughtSignature": "skip_thought_signature_validator"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "bash",
            "response": {
             "error": ".F\n======================================================================\nFAIL: test_no_cent_is_lost (test_bill.SplitTest.test_no_cent_is_lost)\n----------------------------------------------------------------------\nTraceback (most recent call last):\n  File \"<cassette:cwd>/test_bill.py\", line 11, in test_no_cent_is_lost\n    self.assertEqual(sum(split(1000, 3)), 1000)\nAssertionError: 999 != 1000\n\n----------------------------------------------------------------------\nRan 2 tests in 0.003s\n\nFAILED (failures=1)\n\n[The command exited with code 1.]"
            },
            "id": "toolu_000000002"
           }
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "One cent goes missing. I will read the code."
          },
          {
           "functionCall": {
            "name": "read",
            "args": {
             "path": "bill.py"
            },
            "id": "toolu_000000004"
           },
           "thoughtSignature": "skip_thought_signature_validator"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "read",
            "response": {
             "output": "def split(total_cents, people):\n    \"\"\"Each person's share of a bill.\"\"\"\n    return [total_cents // people] * people\n"
            },
            "id": "toolu_000000004"
           }
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "text": "Carry on."
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "Floor division drops the remainder. Hand it out, a cent each."
          },
          {
           "functionCall": {
            "name": "edit",
            "args": {
             "path": "bill.py",
             "edits": [
              {
               "oldText": "    return [total_cents // people] * people",
               "newText": "    share, extra = divmod(total_cents, people)\n    return [share + 1] * extra + [share] * (people - extra)"
              }
             ]
            },
            "id": "call_000000008"
           },
           "thoughtSignature": "skip_thought_signature_validator"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "edit",
            "response": {
             "output": "Made 1 replacement in bill.py."
            },
            "id": "call_000000008"
           }
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "The first few people now pay one cent more."
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "text": "Check the fix, and sum up."
          }
         ]
        }
       ],
       "generationConfig": {
        "maxOutputTokens": 65536,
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
        data: {"candidates": [{"content": {"parts": [{"functionCall": {"name": "bash", "args": {"command": "python -m unittest"}, "id": "call_000000011"}, "thoughtSignature": "d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35"}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 1905, "cachedContentTokenCount": 0, "totalTokenCount": 1905}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": ""}], "role": "model"}, "index": 0, "finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 1905, "cachedContentTokenCount": 0, "candidatesTokenCount": 31, "thoughtsTokenCount": 0, "totalTokenCount": 1936}, "modelVersion": "gemini-3.5-flash"}

  model: google/gemini-3.5-flash
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39157/google-generative-ai/google/models/gemini-3.5-flash:streamGenerateContent?alt=sse
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "systemInstruction": {
        "parts": [
         {
          "text": "You are a coding agent."
         }
        ]
       },
       "tools": [
        {
         "functionDeclarations": [
          {
           "name": "read",
           "description": "Read a text file, or look at an image (PNG, JPEG, GIF, WebP, BMP). Text stops at 2000 lines or 50 KB, with a note that says how to continue.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "path": {
              "type": "string",
              "description": "Absolute, or relative to the working directory"
             },
             "offset": {
              "type": "number",
              "description": "First line to show, counted from 1"
             },
             "limit": {
              "type": "number",
              "description": "Most lines to show"
             }
            },
            "required": [
             "path"
            ]
           }
          },
          {
           "name": "bash",
           "description": "Run a Bash command in the working directory, in a new shell with no stdin. Returns stdout and stderr together: the last 2000 lines or 50 KB, and the path of a file with all of it if there is more.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "command": {
              "type": "string"
             },
             "timeout": {
              "type": "number",
              "description": "Seconds. Default: no limit"
             }
            },
            "required": [
             "command"
            ]
           }
          },
          {
           "name": "edit",
           "description": "Replace pieces of text in one file. Each oldText must occur exactly once in the file as it was before the call, and must not overlap another. If any edit fails, none is made.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "path": {
              "type": "string"
             },
             "edits": {
              "type": "array",
              "items": {
               "type": "object",
               "properties": {
                "oldText": {
                 "type": "string",
                 "description": "Copied exactly from the file"
                },
                "newText": {
                 "type": "string"
                }
               },
               "required": [
                "oldText",
                "newText"
               ]
              }
             }
            },
            "required": [
             "path",
             "edits"
            ]
           }
          },
          {
           "name": "write",
           "description": "Create a file, with any missing directories, or replace all of its content.",
           "parametersJsonSchema": {
            "type": "object",
            "properties": {
             "path": {
              "type": "string"
             },
             "content": {
              "type": "string"
             }
            },
            "required": [
             "path",
             "content"
            ]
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
           "text": "The tests fail. Find out why, and fix it."
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "Run the tests first, to see what fails."
          },
          {
           "functionCall": {
            "name": "bash",
            "args": {
             "command": "python -m unittest"
            },
            "id": "toolu_000000002"
           },
           "thoughtSignature": "skip_thought_signature_validator"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "bash",
            "response": {
             "error": ".F\n======================================================================\nFAIL: test_no_cent_is_lost (test_bill.SplitTest.test_no_cent_is_lost)\n----------------------------------------------------------------------\nTraceback (most recent call last):\n  File \"<cassette:cwd>/test_bill.py\", line 11, in test_no_cent_is_lost\n    self.assertEqual(sum(split(1000, 3)), 1000)\nAssertionError: 999 != 1000\n\n----------------------------------------------------------------------\nRan 2 tests in 0.003s\n\nFAILED (failures=1)\n\n[The command exited with code 1.]"
            },
            "id": "toolu_000000002"
           }
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "One cent goes missing. I will read the code."
          },
          {
           "functionCall": {
            "name": "read",
            "args": {
             "path": "bill.py"
            },
            "id": "toolu_000000004"
           },
           "thoughtSignature": "skip_thought_signature_validator"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "read",
            "response": {
             "output": "def split(total_cents, people):\n    \"\"\"Each person's share of a bill.\"\"\"\n    return [total_cents // people] * people\n"
            },
            "id": "toolu_000000004"
           }
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "text": "Carry on."
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "Floor division drops the remainder. Hand it out, a cent each."
          },
          {
           "functionCall": {
            "name": "edit",
            "args": {
             "path": "bill.py",
             "edits": [
              {
               "oldText": "    return [total_cents // people] * people",
               "newText": "    share, extra = divmod(total_cents, people)\n    return [share + 1] * extra + [share] * (people - extra)"
              }
             ]
            },
            "id": "call_000000008"
           },
           "thoughtSignature": "skip_thought_signature_validator"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "edit",
            "response": {
             "output": "Made 1 replacement in bill.py."
            },
            "id": "call_000000008"
           }
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "text": "The first few people now pay one cent more."
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "text": "Check the fix, and sum up."
          }
         ]
        },
        {
         "role": "model",
         "parts": [
          {
           "functionCall": {
            "name": "bash",
            "args": {
             "command": "python -m unittest"
            },
            "id": "call_000000011"
           },
           "thoughtSignature": "d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35"
          }
         ]
        },
        {
         "role": "user",
         "parts": [
          {
           "functionResponse": {
            "name": "bash",
            "response": {
             "output": "..\n----------------------------------------------------------------------\nRan 2 tests in 0.000s\n\nOK\n"
            },
            "id": "call_000000011"
           }
          }
         ]
        }
       ],
       "generationConfig": {
        "maxOutputTokens": 65536,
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
        data: {"candidates": [{"content": {"parts": [{"text": "Both "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "tests "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "pass. "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "split(1000, "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "3) "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "is "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "now "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "[334, "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "333, "}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": "333]."}], "role": "model"}, "index": 0}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "totalTokenCount": 2011}, "modelVersion": "gemini-3.5-flash"}

        data: {"candidates": [{"content": {"parts": [{"text": ""}], "role": "model"}, "index": 0, "finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 2011, "cachedContentTokenCount": 0, "candidatesTokenCount": 42, "thoughtsTokenCount": 0, "totalTokenCount": 2053}, "modelVersion": "gemini-3.5-flash"}

  model: google/gemini-3.5-flash
  thinking: low
...
