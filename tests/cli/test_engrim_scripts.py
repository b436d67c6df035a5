"""What a script written for engrim 1.4.11 sees. The expected values are from runs of that program."""

import pytest

from engrim_tui.cli.abbreviations import spell_out
from engrim_tui.cli.parser import all_commands, build_parser
from tests.support.program import run, run_json


@pytest.mark.parametrize(
    ("typed", "name", "value"),
    [
        ("add --ty fact --su=x", "summary", "x"),
        ("--db list list --p shop", "project", "shop"),
        ("recall --p shop -- --p", "words", ["--p"]),
        ("prune --a", "all", True),
        ("setup --cl", "agents", ["claude-code"]),
        ("setup --no", "no_claude_md", True),
        ("setup --g", "strict", True),
        ("list --pin", "pinned", True),
    ],
)
def test_an_abbreviation_that_engrim_took_means_the_same(typed, name, value):
    args = build_parser().parse_args(spell_out(typed.split(), all_commands()))
    assert getattr(args, name) == value


def test_a_record_line_names_its_origin_as_engrim_does():
    run("add", "--ty", "fact", "--su", "Money is integer cents")
    assert run("list").stdout.startswith("#1 [fact/active] (via CLI) ")


def test_a_project_with_nothing_in_it_is_an_empty_list():
    assert run_json("project", "-p", "nowhere") == []


@pytest.mark.parametrize("status", ["deleted", "candidate", "rejected"])
def test_supersede_takes_only_engrims_three_statuses(status, remember):
    remember("Money is integer cents")
    assert "active, superseded, done" in run("supersede", "--id", 1, "--status", status, status=1).stderr


def test_candidates_are_no_records_but_context_says_that_they_wait():
    run("log", "-r", "user", "-c", "Never run migrations on Fridays.")
    done = run("context")
    assert ("1 to review" in done.stderr, "Fridays" in done.stdout) == (True, False)
    report = run_json("doctor")
    assert (report["database"]["total_records"], report["platform"]["system"].islower()) == (0, True)
