import sys
from pathlib import Path

from pi_agent.session.store import list_sessions

sessions = list_sessions(Path(sys.argv[1]))
print(len(sessions), sum(session.message_count for session in sessions))
