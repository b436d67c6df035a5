"""A search that someone asked for. It returns what has the words, and what is close enough in meaning."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING
from engrim_core.models.static import current_model
from engrim_core.search import Hit, background
from engrim_core.search.meaning import Meaning
from engrim_core.search.query import parse_query
from engrim_core.search.ranking import Effort, rank
from engrim_core.store.memories import Filter, get_memories, list_ids

if TYPE_CHECKING:
    from engrim_core.search.query import Query
    from engrim_core.store import Store

_THOROUGH = Effort(candidates=30, shortlist=600, sample=2_000, most_matches=50_000, repairs=True)
_MOST_CANDIDATES = 200
_ENCODED_FOR_A_KEYSTROKE = 2
# There is one encoder, so its floors are fixed: the same percentiles of the calibration text.
_ENCODER = {"likely": 0.09, "sure": 0.17}
_ENGLISH_VOCABULARY = 100_000


def recall(store: Store, text: str, within: Filter, limit: int, patience: float) -> list[Hit]:
    effort = _THOROUGH
    if limit > effort.candidates:
        effort = effort._replace(candidates=min(limit, _MOST_CANDIDATES), most_matches=None)
    hits, rest = _ranked(store, parse_query(text), within, effort, patience)
    return hits[:limit] + [Hit(m, 0.0, {}) for m in get_memories(store, rest[: max(limit - len(hits), 0)])]


def recall_all(store: Store, text: str, within: Filter) -> list[int]:
    effort = _THOROUGH._replace(most_matches=None)
    hits, rest = _ranked(store, parse_query(text, typing=True), within, effort, 0)
    return [hit.memory.id for hit in hits] + rest


def _ranked(
    store: Store, query: Query, within: Filter, effort: Effort, patience: float
) -> tuple[list[Hit], list[int]]:
    """The ranked candidates that are good enough, and the ids of the other keyword matches."""
    if not query.terms or not store.exists:
        return [], []
    meaning = _meaning(query, effort, patience)
    ranking = rank(store, query, within, effort, meaning)
    hits = _good_enough(ranking.hits, meaning)
    shown = {hit.memory.id for hit in hits}
    if "superseded" not in within.statuses:
        shown.update(list_ids(store, Filter(within.projects, ("superseded",))) if within.statuses else ())
    return hits, [memory_id for memory_id in ranking.keyword_ids if memory_id not in shown]


def _meaning(query: Query, effort: Effort, patience: float) -> Meaning | None:
    encoder = background.encoder(patience)
    model = current_model()
    if model is None:
        return None
    if model.layout.tokens > _ENGLISH_VOCABULARY and (query.portuguese or not query.text.isascii()):
        encoder = None  # it knows only English, and a model of this size knows more
    return Meaning(model, query, encoder, effort.candidates if patience else _ENCODED_FOR_A_KEYSTROKE)


def _has_a_word(hit: Hit) -> bool:
    return bool(hit.signals["bm25"] or hit.signals["keywords"])


def _good_enough(hits: list[Hit], meaning: Meaning | None) -> list[Hit]:
    """Something is always nearest, so a match by meaning alone must beat what chance gives.

    The best one must be sure, unless a word matched. The others then need only be likely.
    """
    if meaning is None or meaning.is_gibberish:
        return [hit for hit in hits if _has_a_word(hit)]
    floors = meaning.model.calibration

    def beats(hit: Hit, level: str) -> bool:
        static = hit.signals["maxsim"] + hit.signals["cosine"]
        return (
            _has_a_word(hit) or static > floors[level] or hit.signals.get("contextual", 0) > _ENCODER[level]
        )

    return [hit for hit in hits if beats(hit, "likely")] if any(beats(hit, "sure") for hit in hits) else []
