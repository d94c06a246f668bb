"""`qagent demo`."""

import os
import shutil
import tempfile
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console

from qagent.cli.common import Invocation
from qagent.cli.compile import compile_scripts
from qagent.cli.test import run_tests
from qagent.config.load import CONFIG_NAME, load_config
from qagent.core.errors import ExitCode
from qagent.core.files import shipped
from qagent.demo.shop import ACCOUNTS, Shop

_BUG = "wrong-total"


def show(*, headed: bool) -> ExitCode:
    """Exit 0 when the sound shop passes and the broken one fails."""
    console = Console(highlight=False, markup=False)
    folder = Path(tempfile.mkdtemp(prefix="qagent-demo-"))
    shutil.copyfile(shipped("qagent.json.example"), folder / CONFIG_NAME)
    os.environ.update({f"SHOP_{role.upper()}_PASSWORD": account.password for role, account in ACCOUNTS.items()})
    os.chdir(folder)
    with Shop() as shop:
        # As in CI, so that the demo asks nothing.
        invocation = Invocation(replace(load_config(folder / CONFIG_NAME, url=shop.url), trigger="ci"), headed)
        flows = invocation.config.flows
        console.print(f"A small shop is running at {shop.url}, and its flows are in {folder / CONFIG_NAME}.")
        console.print("\n1. qagent compile walks each flow once, and writes its spec", style="bold")
        if compile_scripts(invocation, []):
            return ExitCode.UNTESTED
        console.print("\n2. qagent test replays them", style="bold")
        if run_tests(invocation, flows):
            return ExitCode.UNTESTED
        console.print("\n3. Now the shop has a bug: its cart adds up wrongly", style="bold")
        shop.bugs = {_BUG}
        if run_tests(invocation, flows) != ExitCode.FAILED:
            return ExitCode.UNTESTED
    console.print(f"\nQAgent caught the bug. The specs and the reports are in {folder}.", style="bold green")
    console.print("For your own app: qagent init URL")
    return ExitCode.PASSED
