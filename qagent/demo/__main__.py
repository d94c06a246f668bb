"""Serve the demo shop until interrupted."""

import argparse
import time
from contextlib import suppress

from qagent.demo.shop import ACCOUNTS, BUGS, Shop


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m qagent.demo", description=__doc__)
    parser.add_argument("port", nargs="?", type=int, default=8321, help="default: %(default)s")
    parser.add_argument("--bug", action="append", default=[], choices=BUGS, help="switch a bug on (repeatable)")
    args = parser.parse_args()
    try:
        shop = Shop(port=args.port)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot serve on port {args.port} ({error}); choose another")
    shop.bugs.update(args.bug)
    with shop, suppress(KeyboardInterrupt):
        print(f"The shop is at {shop.url}. Ctrl-C stops it.")
        for role, account in ACCOUNTS.items():
            print(f"  {account.username}  SHOP_{role.upper()}_PASSWORD={account.password}", flush=True)
        while True:
            time.sleep(3600)


if __name__ == "__main__":
    main()
