"""Where text may outlive a purge, which reaches only the store."""

from __future__ import annotations

import os

from engrim_core.exchange.backups import known_backups
from engrim_core.store import Store
from engrim_core.wiki.state import all_wikis


def remaining_copies(store: Store) -> list[str]:
    copies = [f"the backup {path}" for path in known_backups(store)]
    engrims = store.path.removesuffix(".curator.db") + ".db"
    if store.path.endswith(".curator.db") and os.path.exists(engrims):
        copies.append(f"engrim's store {engrims}")
    return copies + [
        f"the git history of the wiki {wiki.folder}, and its clones" for wiki in all_wikis(store)
    ]
