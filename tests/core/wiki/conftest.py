import pytest

from tests.support.machines import Machine, bare_repository


@pytest.fixture
def remote(home):
    return bare_repository(home / "remote.git")


@pytest.fixture
def machine(home):
    made = []

    def machine():
        made.append(Machine(home / f"machine-{len(made)}"))
        return made[-1]

    yield machine
    for each in made:
        each.store.close()


@pytest.fixture
def solo(machine):
    """A machine whose wiki has no remote."""
    solo = machine()
    solo.init()
    return solo


@pytest.fixture
def pair(machine, remote):
    pair = machine(), machine()
    for each in pair:
        each.init(remote)
    return pair
