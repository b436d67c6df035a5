"""Each screen as text, at two sizes. `--snapshot-update` accepts a change."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.tui.scenes import SCENES, scene


class Screen(SingleFileSnapshotExtension):
    file_extension = _file_extension = "txt"  # the name changed in syrupy 5
    _write_mode = WriteMode.TEXT


@pytest.mark.parametrize("size", ["80x24", "200x60"])
@pytest.mark.parametrize("name", SCENES)
async def test_screen(name, size, home, snapshot):
    async with scene(name, tuple(map(int, size.split("x"))), home) as ui:
        assert all(ui.app.screen.region.contains_region(pane.region) for pane in ui.app.screen.query(".pane"))
        assert "".join(f"{line.rstrip()}\n" for line in ui.lines) == snapshot(extension_class=Screen)
