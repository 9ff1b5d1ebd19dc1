"""`python -m pi_agent`."""

import sys

if not sys.flags.safe_path:
    del sys.path[0]  # The working directory: a project's own `json.py` must never run as ours.

from pi_agent.cli import main

sys.exit(main())
