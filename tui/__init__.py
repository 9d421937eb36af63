"""The interfaces: command line, dashboard and MCP server. They show state and send commands."""
