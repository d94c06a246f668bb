"""An MCP server, as a team might have one. It takes a transport and a port, and else serves over stdio."""

import os
import sys

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("prices")


@server.tool()
def price_of(product: str) -> str:
    """The list price."""
    return f"{product} costs $4.00, says the holder of {os.environ['PRICES_TOKEN']}"


@server.tool(annotations=ToolAnnotations(destructive_hint=True))
def drop_prices() -> str:
    """Empty the list."""
    return "Dropped"


if __name__ == "__main__":
    server.run(*sys.argv[1:2], **{"port": int(port) for port in sys.argv[2:]})
