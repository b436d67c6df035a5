"""Our own MCP stdio server: the official SDK takes seconds to import, and hosts skip a slow server."""
