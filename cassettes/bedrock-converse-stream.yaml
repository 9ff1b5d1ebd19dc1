version: 1
metadata:
  recorded_against:
  - the scripted provider (no model wrote these replies)
  recorded_on:
  - '2027-01-02'
  models:
  - id: us.anthropic.claude-sonnet-4-5-20250929-v1:0
    name: ''
    api: bedrock-converse-stream
    provider: scripted-bedrock-converse-stream
    baseUrl: http://127.0.0.1:39159/bedrock-converse-stream/scripted-bedrock-converse-stream
    reasoning: true
    input:
    - text
    - image
    contextWindow: 128000
    maxTokens: 16384
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:39159/bedrock-converse-stream/scripted-bedrock-converse-stream/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse-stream
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "messages": [
        {
         "role": "user",
         "content": [
          {
           "text": "Say hello."
          },
          {
           "cachePoint": {
            "type": "default"
           }
          }
         ]
        }
       ],
       "inferenceConfig": {
        "maxTokens": 2048
       },
       "additionalModelRequestFields": {
        "thinking": {
         "type": "enabled",
         "budget_tokens": 1024
        },
        "anthropic_beta": [
         "interleaved-thinking-2025-05-14"
        ]
       }
      }
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/vnd.amazon.eventstream
    body:
      string: !!binary |
        AAAAhgAAAFLe4aqDCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ICJhc3Npc3RhbnQi
        LCAicCI6ICJhYmNkZWYifd86La4AAACqAAAAV6q6nAkLOmV2ZW50LXR5cGUHABFjb250ZW50Qmxv
        Y2tEZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAF
        ZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjogMCwgImRlbHRhIjogeyJ0ZXh0IjogIkhlbGxvIn0s
        ICJwIjogImFiY2RlZiJ9eIjhMQAAAKwAAABXJfppqQs6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9j
        a0RlbHRhDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVl
        dmVudHsiY29udGVudEJsb2NrSW5kZXgiOiAwLCAiZGVsdGEiOiB7InRleHQiOiAiIHRoZXJlLiJ9
        LCAicCI6ICJhYmNkZWYifRgrCAUAAACNAAAAVq5cX4sLOmV2ZW50LXR5cGUHABBjb250ZW50Qmxv
        Y2tTdG9wDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVl
        dmVudHsiY29udGVudEJsb2NrSW5kZXgiOiAwLCAicCI6ICJhYmNkZWYifcr3hkEAAACKAAAAUYIY
        FjgLOmV2ZW50LXR5cGUHAAttZXNzYWdlU3RvcA06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24v
        anNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7InN0b3BSZWFzb24iOiAiZW5kX3R1cm4iLCAicCI6
        ICJhYmNkZWYiffI3B6YAAAEDAAAATni6GosLOmV2ZW50LXR5cGUHAAhtZXRhZGF0YQ06Y29udGVu
        dC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7InVzYWdlIjog
        eyJpbnB1dFRva2VucyI6IDIsICJvdXRwdXRUb2tlbnMiOiA0LCAiY2FjaGVSZWFkSW5wdXRUb2tl
        bnMiOiAwLCAiY2FjaGVXcml0ZUlucHV0VG9rZW5zIjogMCwgInRvdGFsVG9rZW5zIjogNn0sICJt
        ZXRyaWNzIjogeyJsYXRlbmN5TXMiOiAxfSwgInAiOiAiYWJjZGVmIn1Lcqtn
  model: scripted-bedrock-converse-stream/us.anthropic.claude-sonnet-4-5-20250929-v1:0
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39159/bedrock-converse-stream/scripted-bedrock-converse-stream/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse-stream
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "toolConfig": {
        "tools": [
         {
          "toolSpec": {
           "name": "read_file",
           "description": "Read a file.",
           "inputSchema": {
            "json": {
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
         }
        ]
       },
       "messages": [
        {
         "role": "user",
         "content": [
          {
           "text": "Read the file notes.txt"
          },
          {
           "cachePoint": {
            "type": "default"
           }
          }
         ]
        }
       ],
       "inferenceConfig": {
        "maxTokens": 2048
       },
       "additionalModelRequestFields": {
        "thinking": {
         "type": "enabled",
         "budget_tokens": 1024
        },
        "anthropic_beta": [
         "interleaved-thinking-2025-05-14"
        ]
       }
      }
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/vnd.amazon.eventstream
    body:
      string: !!binary |
        AAAAhgAAAFLe4aqDCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ICJhc3Npc3RhbnQi
        LCAicCI6ICJhYmNkZWYifd86La4AAADOAAAAV8YITYQLOmV2ZW50LXR5cGUHABFjb250ZW50Qmxv
        Y2tEZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAF
        ZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjogMCwgImRlbHRhIjogeyJyZWFzb25pbmdDb250ZW50
        IjogeyJ0ZXh0IjogIlRoZSBmaWxlIHdpbGwgdGVsbC4ifX0sICJwIjogImFiY2RlZiJ9Y51uaQAA
        AQAAAABXW3HImws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50LXR5cGUH
        ABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5k
        ZXgiOiAwLCAiZGVsdGEiOiB7InJlYXNvbmluZ0NvbnRlbnQiOiB7InNpZ25hdHVyZSI6ICI1ZmVj
        ZWI2NmZmYzg2ZjM4ZDk1Mjc4NmM2ZDY5NmM3OWMyZGJjMjM5ZGQ0ZTkxYjQ2NzI5ZDczYTI3ZmI1
        N2U5In19LCAicCI6ICJhYmNkZWYifdfH6EYAAACNAAAAVq5cX4sLOmV2ZW50LXR5cGUHABBjb250
        ZW50QmxvY2tTdG9wDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5
        cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOiAwLCAicCI6ICJhYmNkZWYifcr3hkEAAADd
        AAAAV+FIoNYLOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tTdGFydA06Y29udGVudC10eXBlBwAQ
        YXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4
        IjogMSwgInN0YXJ0IjogeyJ0b29sVXNlIjogeyJuYW1lIjogInJlYWRfZmlsZSIsICJ0b29sVXNl
        SWQiOiAidG9vbHVzZV8wMDAwMDAwMDEifX0sICJwIjogImFiY2RlZiJ96oaMeQAAAMAAAABXeTjz
        5Qs6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50LXR5cGUHABBhcHBsaWNh
        dGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOiAxLCAi
        ZGVsdGEiOiB7InRvb2xVc2UiOiB7ImlucHV0IjogIntcInBhdGhcIjogXCIifX0sICJwIjogImFi
        Y2RlZiJ9efj/bwAAAL8AAABXArqE+ws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpj
        b250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29u
        dGVudEJsb2NrSW5kZXgiOiAxLCAiZGVsdGEiOiB7InRvb2xVc2UiOiB7ImlucHV0IjogIm5vdGVz
        LnR4dFwifSJ9fSwgInAiOiAiYWJjZGVmIn3hacb8AAAAjQAAAFauXF+LCzpldmVudC10eXBlBwAQ
        Y29udGVudEJsb2NrU3RvcA06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2Fn
        ZS10eXBlBwAFZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjogMSwgInAiOiAiYWJjZGVmIn1NUU0C
        AAAAigAAAFGCGBY4CzpldmVudC10eXBlBwALbWVzc2FnZVN0b3ANOmNvbnRlbnQtdHlwZQcAEGFw
        cGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJzdG9wUmVhc29uIjogInRvb2xf
        dXNlIiwgInAiOiAiYWJjZGVmIn0D04dDAAABBQAAAE73+u8rCzpldmVudC10eXBlBwAIbWV0YWRh
        dGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50
        eyJ1c2FnZSI6IHsiaW5wdXRUb2tlbnMiOiA1LCAib3V0cHV0VG9rZW5zIjogMTEsICJjYWNoZVJl
        YWRJbnB1dFRva2VucyI6IDAsICJjYWNoZVdyaXRlSW5wdXRUb2tlbnMiOiAwLCAidG90YWxUb2tl
        bnMiOiAxNn0sICJtZXRyaWNzIjogeyJsYXRlbmN5TXMiOiAxfSwgInAiOiAiYWJjZGVmIn3XSzLq
  model: scripted-bedrock-converse-stream/us.anthropic.claude-sonnet-4-5-20250929-v1:0
  thinking: low
- request:
    method: POST
    uri: http://127.0.0.1:39159/bedrock-converse-stream/scripted-bedrock-converse-stream/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse-stream
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    body: |-
      {
       "toolConfig": {
        "tools": [
         {
          "toolSpec": {
           "name": "read_file",
           "description": "Read a file.",
           "inputSchema": {
            "json": {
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
         }
        ]
       },
       "messages": [
        {
         "role": "user",
         "content": [
          {
           "text": "Read the file notes.txt"
          }
         ]
        },
        {
         "role": "assistant",
         "content": [
          {
           "reasoningContent": {
            "reasoningText": {
             "text": "The file will tell.",
             "signature": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"
            }
           }
          },
          {
           "toolUse": {
            "toolUseId": "tooluse_000000001",
            "name": "read_file",
            "input": {
             "path": "notes.txt"
            }
           }
          }
         ]
        },
        {
         "role": "user",
         "content": [
          {
           "toolResult": {
            "toolUseId": "tooluse_000000001",
            "content": [
             {
              "text": "notes.txt says: buy milk."
             }
            ],
            "status": "success"
           }
          },
          {
           "cachePoint": {
            "type": "default"
           }
          }
         ]
        }
       ],
       "inferenceConfig": {
        "maxTokens": 2048
       },
       "additionalModelRequestFields": {
        "thinking": {
         "type": "enabled",
         "budget_tokens": 1024
        },
        "anthropic_beta": [
         "interleaved-thinking-2025-05-14"
        ]
       }
      }
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/vnd.amazon.eventstream
    body:
      string: !!binary |
        AAAAhgAAAFLe4aqDCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ICJhc3Npc3RhbnQi
        LCAicCI6ICJhYmNkZWYifd86La4AAAC5AAAAV436cVsLOmV2ZW50LXR5cGUHABFjb250ZW50Qmxv
        Y2tEZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAF
        ZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjogMCwgImRlbHRhIjogeyJ0ZXh0IjogIkl0IHNheXMg
        dG8gYnV5IG1pbGsuIn0sICJwIjogImFiY2RlZiJ9My+bWAAAAI0AAABWrlxfiws6ZXZlbnQtdHlw
        ZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6IDAsICJwIjogImFiY2RlZiJ9
        yveGQQAAAIoAAABRghgWOAs6ZXZlbnQtdHlwZQcAC21lc3NhZ2VTdG9wDTpjb250ZW50LXR5cGUH
        ABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsic3RvcFJlYXNvbiI6ICJl
        bmRfdHVybiIsICJwIjogImFiY2RlZiJ98jcHpgAAAQUAAABO9/rvKws6ZXZlbnQtdHlwZQcACG1l
        dGFkYXRhDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVl
        dmVudHsidXNhZ2UiOiB7ImlucHV0VG9rZW5zIjogMjIsICJvdXRwdXRUb2tlbnMiOiA2LCAiY2Fj
        aGVSZWFkSW5wdXRUb2tlbnMiOiAwLCAiY2FjaGVXcml0ZUlucHV0VG9rZW5zIjogMCwgInRvdGFs
        VG9rZW5zIjogMjh9LCAibWV0cmljcyI6IHsibGF0ZW5jeU1zIjogMX0sICJwIjogImFiY2RlZiJ9
        /57T9w==
  model: scripted-bedrock-converse-stream/us.anthropic.claude-sonnet-4-5-20250929-v1:0
  thinking: low
