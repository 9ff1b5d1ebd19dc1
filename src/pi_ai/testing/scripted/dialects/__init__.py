"""The protocols that the scripted provider speaks, by their `api` names."""

from pi_ai.testing.scripted.dialects import anthropic, bedrock, chat, gemini, interactions, mistral, pi, responses

DIALECTS = {
    "openai-completions": chat.DIALECT,
    "openai-responses": responses.DIALECT,
    "azure-openai-responses": responses.DIALECT,
    "openai-codex-responses": responses.CODEX,
    "anthropic-messages": anthropic.DIALECT,
    "bedrock-converse-stream": bedrock.DIALECT,
    "google-generative-ai": gemini.DIALECT,
    "google-vertex": gemini.VERTEX,
    "google-interactions": interactions.DIALECT,
    "mistral-conversations": mistral.DIALECT,
    "pi-messages": pi.DIALECT,
}
APIS = tuple(DIALECTS)
