"""Our two themes. Textual's own work as well, since the app uses only the standard colour names."""

from __future__ import annotations

from textual.theme import Theme

DARK = Theme(
    name="engrim-dark",
    primary="#6ea8fe",
    secondary="#b392f0",
    accent="#f2b866",
    success="#6fcf97",
    warning="#f0a35e",
    error="#f2777a",
    foreground="#d9dee8",
    background="#11141b",
    surface="#181c26",
    panel="#222836",
)
LIGHT = Theme(
    name="engrim-light",
    primary="#2563d9",
    secondary="#8250df",
    accent="#b8690a",
    success="#1a8347",
    warning="#c2570c",
    error="#cf2f3d",
    foreground="#1f2530",
    background="#fbfaf7",
    surface="#f2f0ea",
    panel="#e6e3da",
    dark=False,
)
for _theme in (DARK, LIGHT):
    # Textual would wash these out for contrast, which ours have already.
    _theme.variables = {
        f"text-{name}": getattr(_theme, name)
        for name in ("primary", "secondary", "accent", "success", "warning", "error")
    }
