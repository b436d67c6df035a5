"""The settings in force: the environment beats a project's table, which beats the rest of the file."""

from __future__ import annotations

import os

from engrim_core import locations
from engrim_core.lean import TYPE_CHECKING, NamedTuple
from engrim_core.settings.options import OPTIONS

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from engrim_core.records import Project


class Settings(NamedTuple):
    """One field for each entry of `OPTIONS`, which says what they mean."""

    approval: str
    budget: int
    prompt_budget: int
    global_memories: bool
    strict: bool
    capture: bool
    ignore: list[str]
    keep_days: int
    embed: bool
    model: str
    contextual: bool
    handoffs: bool
    handoff_days: int
    improve: bool
    improve_idle_seconds: int
    improve_min_turns: int
    improve_min_seconds: int
    improve_max_proposals: int
    improve_min_confidence: float
    improve_auto_approve: float
    llm: str
    llm_model: str
    llm_url: str
    llm_input_tokens: int
    llm_daily_tokens: int
    llm_timeout: int
    theme: str
    keys: Mapping[str, str]
    origins: Mapping[str, str]  # where each value came from
    problems: tuple[str, ...]  # what was ignored, and why
    in_doubt: frozenset[str]  # the settings that the file may have set, but in a way we could not read


def load_settings(project: Project | None = None) -> Settings:
    """Never fails: a bad value keeps its default and is named in `problems`."""
    values = {name: option.default for name, option in OPTIONS.items()}
    origins = dict.fromkeys(OPTIONS, "default")
    document, unreadable = _read_config()
    problems = [unreadable] if unreadable else []
    in_doubt = set(OPTIONS) if unreadable else set()
    for origin, name, value in _assignments(document, project):
        try:
            values[name] = _parse(name, value)
            origins[name] = origin
            in_doubt.discard(name)
        except ValueError as error:
            problems.append(f"{origin}: {error}")
            in_doubt.add(name)
    if "approval" in in_doubt:
        # A typo must not let agents' writes through.
        values["approval"] = "required"
    return Settings(**values, origins=origins, problems=tuple(problems), in_doubt=frozenset(in_doubt))


def project_table_name(document: Mapping[str, Any], project: Project) -> str | None:
    """Which `[projects.NAME]` table is this project's: any folder or label it has had will do."""
    tables = document.get("projects")
    if not isinstance(tables, dict):
        return None
    aliases = [
        key.partition(":")[2] for key in project.keys if key.startswith(("path:", "label:", "remote:"))
    ]
    names = (project.name, *aliases, project.short_name)
    return next((name for name in names if isinstance(tables.get(name), dict)), None)


def _parse(name: str, value: object) -> object:
    if name not in OPTIONS:
        from difflib import get_close_matches

        guesses = get_close_matches(name, OPTIONS, n=1)
        raise ValueError(f"unknown setting '{name}'" + (f"; did you mean '{guesses[0]}'?" if guesses else ""))
    try:
        return OPTIONS[name].parse(value)
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


def _assignments(document: Mapping[str, Any], project: Project | None) -> Iterator[tuple[str, str, object]]:
    """Each (origin, name, value), weakest first."""
    path = locations.config_path()
    yield from ((path, name, value) for name, value in document.items() if name != "projects")
    if project and (table := project_table_name(document, project)):
        origin = f'{path} [projects."{table}"]'
        yield from ((origin, name, value) for name, value in document["projects"][table].items())
    for name, option in OPTIONS.items():
        for variable in option.variables:
            if value := os.environ.get(variable, "").strip():
                yield variable, name, option.from_variable(value)


_parsed: dict[str, dict[str, Any]] = {}


def _read_config() -> tuple[dict[str, Any], str | None]:
    """The file's contents, and why it can't be used, if it can't."""
    path = locations.config_path()
    if not os.path.exists(path):
        return {}, None
    from engrim_core.files import read_text

    try:
        text = read_text(path)
        if text not in _parsed:
            _parsed[text] = _parse_toml(text)
    except (OSError, ValueError, RecursionError) as error:
        return {}, f"{path} is ignored until it is mended: {error}"
    return _parsed[text], None


def _parse_toml(text: str) -> dict[str, Any]:
    from engrim_core.settings.plain_toml import parse_plain

    if (document := parse_plain(text)) is not None:
        return document
    import tomllib

    return tomllib.loads(text)
