from tests.support.exchange import write
from tests.support.machines import bare_repository
from tests.support.program import run, run_json


def test_two_homes_sync_and_purge_names_what_it_cannot_reach(home, shop, monkeypatch):
    remote = bare_repository(home / "remote.git")
    assert "wiki init" in run("wiki", "sync", status=1).stderr
    run("add", "-t", "decision", "-s", "Orders move to PostgreSQL")
    assert "1 page" in run("wiki", "init", "--remote", "../remote.git").stdout
    write(home / ".engrim/wiki/shop/bad.md", "---\ntype: wish\n---\n# A")
    assert "shop/bad.md:2: unknown type 'wish'" in run("wiki", "sync").stderr

    other = home.with_name("other")
    (other / "shop").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(other))
    assert run_json("wiki", "init", "--remote", remote, cwd=other)["read"]["added"] == 1
    assert [record["summary"] for record in run_json("list", cwd=other / "shop")] == [
        "Orders move to PostgreSQL"
    ]
    run("backup", other / "b.db")
    said = run("purge", "1", "--yes").stdout
    assert str(other / "b.db") in said and str(other / ".engrim/wiki") in said
    remote.rename(home / "away")
    [line] = run("wiki", "sync", status=1).stderr.splitlines()
    assert "next sync will finish" in line
    run("wiki", "detach")
    assert run_json("wiki", "list") == []
