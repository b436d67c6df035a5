"""What an agent touches: its hooks, its logs, and the MCP server."""
