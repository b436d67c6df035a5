"""Conversations: their sessions and turns, and how far each log has been read."""
