import pytest

from engrim_core.search import search
from engrim_core.store.memories import Filter


@pytest.fixture(params=["keywords", "vectors"])
def either_way(request):
    """Run the test without a model, and with one."""
    if request.param == "vectors":
        request.getfixturevalue("vectors")


@pytest.fixture
def find(store, project):
    """The summaries that a search returns."""

    def find(query, limit=8, **narrowing):
        return [hit.memory.summary for hit in search(store, query, Filter((project.id,), **narrowing), limit)]

    return find
