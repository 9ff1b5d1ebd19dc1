"""The ways to talk to a runtime: print, JSON, RPC and the terminal."""
