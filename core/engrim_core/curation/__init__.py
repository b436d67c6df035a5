"""What people and agents do to memories. The app, the commands and the MCP tools all call these."""
