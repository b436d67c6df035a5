"""Getting turns out of the agents' logs and into the store."""
