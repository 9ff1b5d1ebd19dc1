"""The agent loop. Knows nothing of files, sessions or terminals."""
