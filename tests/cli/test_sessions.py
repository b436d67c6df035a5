from tests.support.program import run, run_json
from tests.support.sessions import UNFINISHED, converse


def test_sessions_are_listed_and_shown(store, project):
    converse(store, project, *UNFINISHED, name="abcd-1", ago=60)
    converse(store, project, "> Explain the cache", "It is an LRU.", name="abcd-2", agent="codex")
    assert [each["title"] for each in run_json("sessions")] == [
        "Explain the cache",
        "Add a CSV export to the reports page",
    ]
    assert run("sessions", "--agent", "claude").stdout.endswith("reports page · handoff open\n")
    shown = run("sessions", "abcd-1", "--transcript").stdout
    assert "Files changed\n  - src/reports.py" in shown and "    [changed] src/reports.py" in shown
    assert "several sessions" in run("sessions", "abcd", status=1).stderr
    assert "no session" in run("sessions", "99", status=1).stderr


def test_a_handoff_is_written_shown_and_closed(home):
    assert run_json("handoff") == [] and not (home / ".engrim").exists()
    run("handoff", "-p", "api", "write", "Moving refunds", "--next", "Wire the retry", "--next", "Ship")
    assert "next: Wire the retry; Ship" in run("handoff", "-p", "api").stdout
    assert run_json("handoff", "show", "-p", "api")["in_pack"] is True
    assert "in  handoff 1 Moving refunds" in run("context", "--explain", "-p", "api").stdout
    assert "no open handoff" in run("handoff", "close", status=1).stderr
    assert run_json("handoff", "close", "-p", "api")["reason"] == "closed by cli"
    assert "is expired" in run("handoff", "close", 1, status=1).stderr
    assert "no handoff" in run("handoff", "show", 10**30, status=1).stderr
