import os

import pytest

from engrim_core import locations


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_our_home_is_private_even_when_a_folder_inside_it_comes_first(home):
    home.chmod(0o755)
    locations.make_private_folder(str(home / ".engrim/models"))
    modes = [path.stat().st_mode & 0o777 for path in (home, home / ".engrim", home / ".engrim/models")]
    assert modes == [0o755, 0o700, 0o700]
