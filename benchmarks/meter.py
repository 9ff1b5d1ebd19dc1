"""`python -IS meter.py REPORT COMMAND...`: run a command, and write its figures to a file.

Linux counts a parent's memory into its child's peak. This parent is smaller than anything that it measures.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
started_s = time.monotonic()
_, status, used = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
wall_s = time.monotonic() - started_s
with open(report, "w") as file:  # noqa: PTH123
    print(started_s, wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
