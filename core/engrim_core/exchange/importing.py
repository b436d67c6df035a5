"""`import`: telling from the content what a path holds, and loading it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from engrim_core.exchange.batches import rehearsing
from engrim_core.exchange.incoming import Progress, Report, no_progress
from engrim_core.exchange.json_records import read_json
from engrim_core.exchange.loading import Loader
from engrim_core.exchange.mapping import ProjectFinder
from engrim_core.exchange.markdown_export import is_markdown_export, read_markdown_export
from engrim_core.exchange.updating import IMPORT
from engrim_core.files import read_text
from engrim_core.records import Actor, Project
from engrim_core.store import Store
from engrim_core.store.revisions import Action


class Choices(NamedTuple):
    dry_run: bool = False
    review: bool = False
    redirects: Mapping[str, str] = {}
    progress: Progress = no_progress


def import_path(store: Store, actor: Actor, project: Project, path: str, choices: Choices) -> Report:
    text = read_text(path)
    read = read_markdown_export if is_markdown_export(text) else read_json
    with rehearsing(store, choices.dry_run) as target:
        finder = ProjectFinder(target, project, choices.redirects)
        loader = Loader(Action(target, actor, IMPORT), finder, Report("json"), review=choices.review)
        loader.load(read(path, text, choices.progress))
    return loader.report
