"""The MCP server, through which a coding agent consults a panel."""
