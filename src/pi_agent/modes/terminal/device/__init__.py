"""The terminal itself: its modes, its keys and its screen. Knows nothing of the agent."""
