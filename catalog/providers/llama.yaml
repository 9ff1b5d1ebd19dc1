# yaml-language-server: $schema=../../schemas/provider.schema.json
why: A key variable of its own, since in Pi LLAMA_API_KEY is the password of a local llama.cpp server.
keyVariables: [META_LLAMA_API_KEY]
