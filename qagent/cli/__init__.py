"""The command line. Each command imports what it needs only when it runs, so that start-up stays quick."""

import gc
import sys


def main() -> None:
    # Loading a large suite makes many objects and next to no garbage, so the usual collections only cost time.
    gc.set_threshold(50_000)
    from qagent.cli.app import app
    from qagent.core.errors import ExitCode, QAgentError

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="qagent")
    except QAgentError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(ExitCode.UNTESTED)
    except OSError as error:
        print(f"Error: {error.filename or 'a file'}: {error.strerror or error}", file=sys.stderr)
        sys.exit(ExitCode.UNTESTED)
    except Exception:
        from qagent.cli.common import print_crash

        # Python's own exit code would be 1, which says that the app is broken.
        print_crash()
        sys.exit(ExitCode.UNTESTED)
