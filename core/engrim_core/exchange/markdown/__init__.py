"""Reading Markdown as people and other tools write it."""
