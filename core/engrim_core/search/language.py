"""Whether a model knows the language of a text."""

from __future__ import annotations

from engrim_core.lean import TYPE_CHECKING
from engrim_core.search.stopwords import STOP_WORDS
from engrim_core.words import name_parts, written_words

if TYPE_CHECKING:
    from engrim_core.models.static import StaticModel
    from engrim_core.search.query import Query

_LARGEST_ENGLISH_VOCABULARY = 100_000


def is_multilingual(model: StaticModel) -> bool:
    return model.layout.tokens > _LARGEST_ENGLISH_VOCABULARY


def can_read(model: StaticModel, query: Query) -> bool:
    """Whether it has half of the words as tokens of their own.

    An English model spells other languages out in the same few pieces, so any two such texts look alike.
    """
    if is_multilingual(model):
        return True
    words = {
        part.lower() for word in written_words(query.text) for part in name_parts(word) if part.isalpha()
    }
    # It has `de` and `para` too, but not for what they mean in Portuguese.
    english = [word for word in words if word.isascii() and not (query.portuguese and word in STOP_WORDS)]
    return 2 * sum(len(tokens) == 1 for tokens in model.tokenize(english)) >= len(words)
