"""A real stdio MCP server on the official SDK. `command(log)` starts it, and `calls(log)` says what it got.

Each call takes a new server, which costs most of a second.
"""

import json
import os
import sys
from pathlib import Path

NOISE = "tool server: listening"


def command(log):
    """For `[mcp_servers.NAME] command`. `log` is a file that need not exist yet."""
    return (sys.executable, "-P", __file__, str(log))


def calls(log):
    """Each call so far, as {"tool", "arguments", "pid"}."""
    return [json.loads(line) for line in Path(log).read_text().splitlines()] if Path(log).exists() else []


def serve(log):
    import anyio
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("tools")

    def record(tool, **arguments):
        with open(log, "a") as file:
            print(json.dumps({"tool": tool, "arguments": arguments, "pid": os.getpid()}), file=file)

    @server.tool()
    def echo(text: str = "Hello from the tool.") -> str:
        record("echo", text=text)
        return text

    @server.tool()
    def search(query: str) -> str:
        record("search", query=query)
        return f"A peer-reviewed study of {query} found that 73% of queues recover."

    @server.tool()
    def fail(text: str = "", query: str = "") -> str:
        record("fail", text=text, query=query)
        raise ToolError("The index is offline.")

    @server.tool()
    def flaky(text: str = "It worked this time.", failures: int = 1) -> str:
        record("flaky", text=text)
        if sum(call["tool"] == "flaky" for call in calls(log)) <= failures:
            raise ToolError("Not this time.")
        return text

    @server.tool()
    def die() -> str:
        record("die")
        print("Out of luck.", file=sys.stderr, flush=True)
        os._exit(1)

    @server.tool()
    async def hang() -> str:
        record("hang")
        await anyio.sleep_forever()

    @server.tool()
    def variables() -> str:
        return " ".join(os.environ)

    print(NOISE, flush=True)
    print(NOISE, file=sys.stderr, flush=True)
    server.run()


if __name__ == "__main__":
    serve(sys.argv[1])
