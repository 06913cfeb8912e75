"""Runs a command, and then adds its CPU time, wall time and peak memory to standard error.

A child's peak memory starts at its parent's, so the parent has to be as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    child = os.fork()
    if child == 0:
        os.execvp(sys.argv[1], sys.argv[1:])
    _, status, usage = os.wait4(child, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\n{usage.ru_utime + usage.ru_stime} {time.perf_counter() - start} {peak}", file=sys.stderr)
    sys.exit(os.waitstatus_to_exitcode(status))
