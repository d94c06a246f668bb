"""Runs a Playwright server in a container for the length of a command."""

import asyncio
import contextlib
import secrets
import shutil
import subprocess
from collections.abc import AsyncIterator
from importlib.metadata import version

from qagent.core.errors import QAgentError

_PORT = "3000"
# The first run also pulls the image.
_START_SECONDS = 900
_STOP_SECONDS = 20


async def _until_listening(process: asyncio.subprocess.Process) -> None:
    said = b""
    while process.stdout and (line := await process.stdout.readline()):
        if line.startswith(b"Listening on"):
            return
        said = (said + line)[-400:]
    raise QAgentError(f"The browser's container did not start: {said.decode(errors='replace').strip()}")


@contextlib.asynccontextmanager
async def server_in_container(image: str) -> AsyncIterator[str]:
    """Gives the server's address."""
    wanted = version("playwright")
    if not image or image.startswith("-"):
        raise QAgentError(f'browser.provider "playwright-docker" needs browser.image: Playwright\'s own, at v{wanted}.')
    if not (docker := shutil.which("docker")):
        raise QAgentError('browser.provider "playwright-docker" needs the docker command. Install Docker.')
    # Whoever knows the path can drive the browser, so it is not one that another user of this machine could guess.
    name, path = f"qagent-{secrets.token_hex(6)}", f"/{secrets.token_hex(16)}"
    server = ["npx", "-y", f"playwright@{wanted}", "run-server", "--host", "0.0.0.0", "--port", _PORT, "--path", path]
    process = await asyncio.create_subprocess_exec(
        *(
            docker,
            "run",
            "--rm",
            "--init",
            "--shm-size=1g",
            "--name",
            name,
            "-p",
            f"127.0.0.1::{_PORT}",
            image,
            *server,
        ),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        try:
            await asyncio.wait_for(_until_listening(process), _START_SECONDS)
        except TimeoutError:
            raise QAgentError(f"The container of {image} did not start in {_START_SECONDS}s. Pull it first.") from None
        published = subprocess.run([docker, "port", name, _PORT], capture_output=True, text=True, check=False)
        if not published.stdout.split():
            raise QAgentError(f"Docker published no port for the browser: {published.stderr.strip()}")
        yield f"ws://{published.stdout.split()[0]}{path}"
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run([docker, "rm", "--force", name], capture_output=True, check=False, timeout=_STOP_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()
