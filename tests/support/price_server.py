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
    if len(sys.argv) > 1:
        server.run(sys.argv[1], port=int(sys.argv[2]))
    else:
        server.run()
