"""What to add to a prompt: nothing, unless a memory bears on it."""

from __future__ import annotations

from engrim_core.cleaning import shorten
from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.pack import layout
from engrim_core.projects import reading_scope
from engrim_core.search import Hit, search
from engrim_core.settings import load_settings
from engrim_core.store.memories import Filter

if TYPE_CHECKING:
    from collections.abc import Collection

    from engrim_core.records import Project
    from engrim_core.store import Store


class Verdict(NamedTuple):
    hit: Hit
    included: bool
    reason: str


class PromptContext(NamedTuple):
    text: str  # exactly what the agent gets; empty when nothing is relevant
    verdicts: list[Verdict]

    @property
    def ids(self) -> list[int]:
        return [verdict.hit.memory.id for verdict in self.verdicts if verdict.included]


def context_for_prompt(
    store: Store,
    project: Project,
    prompt: str,
    *,
    limit: int = 5,
    budget: int | None = None,
    already_given: Collection[int] = (),
) -> PromptContext:
    budget = load_settings(project).prompt_budget if budget is None else budget
    body, verdicts = "", []
    for hit in search(store, prompt or "?", Filter(reading_scope(project), excluded=False), limit):
        line = f"{layout.opening(hit.memory)}{shorten(layout.inert(hit.memory.summary), 200)}\n"
        if hit.memory.id in already_given:
            verdicts.append(Verdict(hit, False, "this session already has it"))
        elif len(layout.wrap(body + line)) > budget:
            verdicts.append(Verdict(hit, False, "no room left in the budget"))
        else:
            body += line
            verdicts.append(Verdict(hit, True, "shares words with the prompt"))
    return PromptContext(layout.wrap(body) if body else "", verdicts)
