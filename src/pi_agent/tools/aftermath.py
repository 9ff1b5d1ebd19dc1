"""The program that the guardian runs for an agent that was killed: it finishes its writes and ends its commands."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from pi_agent.tools.local_files import finish_overwriting
from pi_agent.tools.process_family import ProcessFamily

if __name__ == "__main__":
    for chore in json.loads(sys.argv[1]):
        with suppress(OSError):  # Nobody is left to tell, and the other chores still need doing.
            match chore:
                case ["kill", number]:
                    ProcessFamily(number).kill()
                case ["copy", spare, path]:
                    finish_overwriting(Path(path), Path(spare))
