import pytest

from tests.support.logs import ClaudeLog, CodexLog
from tests.support.program import run, run_json


@pytest.mark.parametrize(
    "settings",
    [
        "[projects.secret]\ncapture = false",
        "capture = false\n[projects.shop]\ncapture = true",
        'ignore = ["~/clients"]',
        'ignore = "~/.codex/sessions/"',
    ],
)
def test_an_excluded_project_or_folder_is_not_captured_by_any_door(home, shop, configure, settings):
    configure(settings)
    (folder := home / "clients/secret").mkdir(parents=True)
    secret = CodexLog(folder).user("We decided to use Zanzibar.")
    ClaudeLog(shop).user("Good morning.")
    payload = {"transcript_path": str(secret.path), "cwd": str(folder)}
    run("log", "--hook", "--agent", "codex", stdin=payload)

    assert run_json("scan")["turns"] == 1
    assert b"anzibar" not in b"".join(path.read_bytes() for path in (home / ".engrim").glob("memory.db*"))


def test_a_folder_that_only_starts_alike_is_still_read(shop, configure):
    configure('ignore = ["~/sho"]')
    assert run_json("scan", ClaudeLog(shop).user("Good morning.").path)["turns"] == 1


def test_capture_waits_while_the_settings_cannot_be_read(shop, configure):
    log = ClaudeLog(shop).user("Good morning.")
    configure('ignore = ["~/clients"')
    assert "unclear what to leave out" in run("scan", log.path, status=1).stderr
    configure('ignore = ["~/clients"]')
    assert run_json("scan", log.path)["turns"] == 1
