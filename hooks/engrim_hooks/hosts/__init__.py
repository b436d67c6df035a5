"""The agents that we know. To add one, write its folder and name it in `_MODULES`."""

from __future__ import annotations

from engrim_core.errors import Refusal
from engrim_core.lean import TYPE_CHECKING

if TYPE_CHECKING:
    from engrim_hooks.hosts.base import Host

# A hook imports only the host that called it.
_MODULES = {
    "claude-code": "claude_code",
    "codex": "codex",
}
_ALIASES = {
    "claude": "claude-code",
    "claude_code": "claude-code",
    "codex-cli": "codex",
    "codex-mcp-client": "codex",
}

HOST_NAMES = tuple(_MODULES)
DEFAULT_HOST = "claude-code"


def canonical_name(name: str) -> str:
    """Our name for an agent, given any of its own. One that we don't know keeps the name it gave."""
    lowered = name.strip().lower()
    return _ALIASES.get(lowered, lowered if lowered in _MODULES else name.strip())


def get_host(name: str) -> Host:
    module = _MODULES.get(canonical_name(name))
    if module is None:
        raise Refusal(f"unknown agent '{name}': use one of {', '.join(HOST_NAMES)}")
    host: Host = __import__(f"{__name__}.{module}", fromlist=["HOST"]).HOST
    return host


def all_hosts() -> list[Host]:
    return [get_host(name) for name in HOST_NAMES]


def agent_title(name: str | None) -> str:
    """`Claude Code` for `claude-code`."""
    return get_host(name).title if name in _MODULES else name or "unknown"
