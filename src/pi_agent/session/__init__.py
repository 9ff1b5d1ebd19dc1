"""A conversation as an append-only tree of entries, stored in Pi's JSON Lines format."""

from pi_agent.session.entry import Entry
from pi_agent.session.session import Session
from pi_agent.session.stats import Stats
from pi_agent.session.tree import Tree
from pi_agent.session.view import View

__all__ = ["Entry", "Session", "Stats", "Tree", "View"]
