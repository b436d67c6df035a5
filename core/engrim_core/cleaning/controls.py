"""Characters that could drive a terminal, or hide text from the person who reviews it."""

from __future__ import annotations

import re

_ESCAPE_SEQUENCE = (
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # titles, links and other strings
    r"|\x1b[()][0-9A-B]"  # character sets
)
# Persian and emoji need the joiners U+200C and U+200D, but not after ASCII.
_INVISIBLE = (
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    r"\U000e0000-\U000e007f]|(?<![^\x00-\x7f])[\u200c\u200d]+"
)
_LINE_BREAK = r"\r\n?|[\x0b\x0c\x85\u2028\u2029]"


def strip_controls(text: str) -> str:
    """Keep what can be seen, with tabs and line feeds. A lone surrogate becomes U+FFFD."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = re.sub(_ESCAPE_SEQUENCE, "", text)
    return re.sub(_INVISIBLE, "", re.sub(_LINE_BREAK, "\n", text))
