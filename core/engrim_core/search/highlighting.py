"""Where a text has a query's words. SQLite's own tokenizer decides, so this agrees with the index."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from functools import lru_cache

import apsw

from engrim_core.models.static import current_model
from engrim_core.search.keywords import occurs
from engrim_core.search.query import Term, parse_query
from engrim_core.search.repair import repair
from engrim_core.store import Store
from engrim_core.store.memories import Filter
from engrim_core.words import is_unspaced, name_parts, spell_signs

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*(?:\+\+|(?<=\b\w)#)?")
_lock = threading.Lock()


def spans(text: str, query: str, store: Store | None) -> list[tuple[int, int]]:
    terms = _terms(query, store)
    stems = {_stem(term.spelling) for term in terms}
    prefixes = tuple(_stem(prefix) for term in terms for prefix in term.prefixes)
    found = [
        match.span()
        for term in terms
        if is_unspaced(term.spelling[0])
        for match in re.finditer(re.escape(term.spelling), text)
    ]
    for start, word in _pieces(text):
        stem = _stem(spell_signs(word))
        if stem and (stem in stems or stem.startswith(prefixes)):
            found.append((start, start + len(word)))
    return _merged(found)


@lru_cache(maxsize=8)
def _terms(query: str, store: Store | None) -> list[Term]:
    terms = [term for term in parse_query(query, typing=True).terms if " " not in term.spelling]
    if store is None:
        return terms
    model, anywhere = current_model(), Filter(statuses=())
    for at, term in enumerate(terms):
        if not occurs(store, term, anywhere):
            is_real_word = model is not None and len(model.tokenize([term.word])[0]) == 1
            terms[at] = repair(store, term, anywhere, is_real_word=is_real_word) or term
    return terms


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each word, and each part of a name, with its offset."""
    if not text.isascii():
        text = "".join(" " if is_unspaced(character) else character for character in text)
    for match in _WORD.finditer(text):
        start = match.start()
        yield start, match[0]
        for part in name_parts(match[0]):
            yield start, part
            start += len(part)


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _lock:
        tokens = _tokenizer()(
            word.encode(errors="ignore"), apsw.FTS5_TOKENIZE_QUERY, None, include_offsets=False
        )
    return "".join(str(token[0]) for token in tokens)


@lru_cache(maxsize=1)
def _tokenizer() -> apsw.FTS5Tokenizer:
    return apsw.Connection(":memory:").fts5_tokenizer("porter", ["unicode61", "remove_diacritics", "2"])


def _merged(found: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
