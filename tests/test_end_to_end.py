from tests.support.logs import ClaudeLog
from tests.support.program import injected, run, run_json


def test_a_decision_reaches_the_next_agent_only_once_approved(shop):
    log = ClaudeLog(shop).user("We decided to store orders in PostgreSQL instead of MongoDB.")
    run("log", "--hook", stdin={"transcript_path": str(log.path), "cwd": str(shop)})

    [candidate] = run_json("review")["candidates"]
    assert "PostgreSQL" in candidate["sources"][0]["quote"]
    assert injected("hook", stdin={"cwd": str(shop)}) == ""

    run("approve", candidate["id"])
    assert "PostgreSQL" in injected("hook", "--agent", "codex", stdin={"cwd": str(shop)})
