"""Memories in and out: the shapes that scripts read, and the files that they come from."""
