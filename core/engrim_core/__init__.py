"""The memory itself. This package knows no agent, terminal or protocol."""

__version__ = "0.1.0"
