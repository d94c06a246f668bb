"""The team's own MCP servers, from the usual `mcpServers` file. Each is started when a model is first asked."""

import asyncio
import contextlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from qagent.config.model import Config
from qagent.config.problems import quoted, shown_path
from qagent.config.read.json_text import parse_json, read_text
from qagent.config.sensitive import is_secret_header
from qagent.core.errors import QAgentError, StepError
from qagent.core.redaction import Redactor
from qagent.core.template import placeholders
from qagent.models.protocol import Tool
from qagent.models.schemas import as_one_object

if TYPE_CHECKING:
    from mcp import Client

_SECONDS_TO_START = 60


class _Entry(msgspec.Struct):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""
    disabled: bool = False


class _File(msgspec.Struct, rename="camel"):
    mcp_servers: dict[str, _Entry]


def _cause(error: BaseException) -> str:
    return _cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error) or type(error).__name__


class KnowledgeServer:
    def __init__(self, name: str, entry: _Entry, config: Config, folder: Path) -> None:
        self.name = name
        self._entry, self._config, self._folder = entry, config, folder
        self._fill = config.environment.fill
        # What it is given to log in with may come back in a result or an error.
        self._redactor = Redactor({})
        self._task: asyncio.Task[None] | None = None
        self._client: Client | None = None
        self._started = asyncio.Event()
        self._closing = asyncio.Event()
        self._problem = ""
        # By the name that the model is given, with the server's own.
        self._tools: dict[str, tuple[str, Tool]] = {}

    def _filled(self, values: dict[str, str]) -> dict[str, str]:
        filled = {name: self._fill(value) for name, value in values.items()}
        self._redactor.add({value.rpartition(" ")[2]: name for name, value in filled.items() if is_secret_header(name)})
        return filled

    async def _connect(self, stack: contextlib.AsyncExitStack) -> "Client":
        import httpx2
        from mcp import Client, StdioServerParameters, stdio_client
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        entry, seconds = self._entry, self._config.timeouts.step
        named = placeholders([entry.url, *entry.args, *entry.env.values(), *entry.headers.values()])
        self._filled({one.name: one.written for one in named if one.kind != "variable"})
        headers, url = self._filled(entry.headers), self._fill(entry.url)
        if entry.command:
            program, arguments = self._fill(entry.command), list(map(self._fill, entry.args))
            process = StdioServerParameters(
                command=program, args=arguments, env=self._filled(entry.env), cwd=self._folder
            )
            transport = stdio_client(process, stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
        elif entry.type == "sse":
            transport = sse_client(url, headers)
        else:
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=seconds))
            transport = streamable_http_client(url, http_client=http)
        return await stack.enter_async_context(Client(transport))

    async def _list(self, client: "Client") -> None:
        cursor = None
        while True:
            listed = await client.list_tools(cursor=cursor)
            for tool in listed.tools:
                hints = tool.annotations
                if not hints or hints.read_only_hint or not (hints.destructive_hint or hints.read_only_hint is False):
                    name = re.sub(r"[^\w-]", "_", f"{self.name[:20]}__{tool.name}", flags=re.ASCII)[:64]
                    schema = as_one_object(tool.input_schema)
                    self._tools[name] = tool.name, Tool(name, tool.description or tool.name, schema)
            if not (cursor := listed.next_cursor):
                return

    async def _stay(self) -> None:
        """In a task of its own, since the SDK's client has to be closed by the task that opened it."""
        try:
            async with contextlib.AsyncExitStack() as stack:
                self._client = await self._connect(stack)
                await self._list(self._client)
                self._started.set()
                await self._closing.wait()
        except Exception as error:
            self._problem = self._redactor.text(_cause(error))
        finally:
            self._started.set()

    async def tools(self) -> list[Tool]:
        """Without those that it marks as changing something."""
        self._task = self._task or asyncio.create_task(self._stay())
        try:
            await asyncio.wait_for(self._started.wait(), _SECONDS_TO_START)
        except TimeoutError:
            self._problem = f"it did not answer in {_SECONDS_TO_START}s"
            self._task.cancel()
        if self._problem:
            raise StepError(f"the MCP server {quoted(self.name)} cannot be used ({self._problem}). Check its entry")
        return [tool for _, tool in self._tools.values()]

    def offers(self, name: str) -> bool:
        return name in self._tools

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        assert self._client
        try:
            async with asyncio.timeout(self._config.timeouts.step):
                result = await self._client.call_tool(self._tools[name][0], arguments)
        except Exception as error:
            return self._redactor.text(f"The call failed: {_cause(error)}")
        text = "\n".join(part.text for part in result.content if part.type == "text")
        text = text or msgspec.json.encode(result.structured_content).decode()
        return self._redactor.distinctive(f"The call failed: {text}" if result.is_error else text)

    async def close(self) -> None:
        self._closing.set()
        if self._task:
            if not self._started.is_set():
                self._task.cancel()
            await asyncio.wait([self._task])


def read_servers(path: Path, config: Config) -> list[KnowledgeServer]:
    example = '{"mcpServers": {"NAME": {"command": "…", "args": […]}}}'
    try:
        entries = msgspec.convert(parse_json(read_text(path), path)[0], _File).mcp_servers
    except msgspec.ValidationError as error:
        raise QAgentError(f"{shown_path(path)}: {error}. It should look like {example}") from None
    for name, entry in entries.items():
        if not (entry.command or entry.url):
            raise QAgentError(f'{shown_path(path)}: the server {quoted(name)} needs a "command" or a "url".')
    return [KnowledgeServer(name, entry, config, path.parent) for name, entry in entries.items() if not entry.disabled]
