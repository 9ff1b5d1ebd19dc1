"""The upstream lists: checking them, and taking from them the facts that we use."""
