"""Runs a command, and writes its seconds, CPU seconds and peak megabytes to a file: `FILE COMMAND...`.

A child's peak memory starts from its parent's, so the parent has to be as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    path, *command = sys.argv[1:]
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - began
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    with open(path, "w") as file:
        print(seconds, usage.ru_utime + usage.ru_stime, megabytes, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
