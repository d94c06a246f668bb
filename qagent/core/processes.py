"""Ends a process that was started in a session of its own."""

import contextlib
import os
import signal
import subprocess
import sys


def kill_with_children(pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL)
