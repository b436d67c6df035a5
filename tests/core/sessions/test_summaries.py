import pytest
from hypothesis import given
from hypothesis import strategies as st

from engrim_core.handoffs import handoff_of
from engrim_core.sessions.summaries import summarise, title_of
from tests.support.program import REFERENCE, needs_reference, run, run_json
from tests.support.sessions import converse

WORK = ("> Add a CSV export", "[changed] reports.py")


def test_a_summary_has_every_part_and_follows_a_resumed_session(store, project):
    session = converse(
        store,
        project,
        "> hi",
        "Hello!",
        "> Please move refunds to the job queue",
        "I tried a cron job first, but it timed out on large refunds.",
        "> We decided to use Celery for refunds.",
        f"[changed] {project.root}/src/refunds.py",
        "Moved the handler into a task.\n\n## Next steps\n1. Add retries\n2. Update the runbook\n\n"
        "Should failed refunds alert the on-call?",
        name="one",
    )
    summary = summarise(store, session)
    assert summary.title == title_of(store, session) == "Move refunds to the job queue"
    assert summary.goal == ["Please move refunds to the job queue"]
    assert any("Celery" in line and "to review" in line for line in summary.decided)
    assert summary.tried == ["I tried a cron job first, but it timed out on large refunds."]
    assert (summary.files, summary.outcome) == (["src/refunds.py"], ["Moved the handler into a task."])
    assert summary.questions == ["Should failed refunds alert the on-call?"]
    assert (summary.next, summary.unfinished) == (["Add retries", "Update the runbook"], True)

    resumed = converse(store, project, "> do it", "[changed] docs/runbook.md", "Done.", name="one")
    summary = summarise(store, resumed)
    assert (summary.files[0], summary.next, summary.unfinished) == ("docs/runbook.md", [], False)


def test_a_summary_in_portuguese(store, project):
    session = converse(
        store,
        project,
        "> Oi! Corrija o cálculo do frete para o Nordeste",
        "Tentei arredondar o peso, mas não funcionou.",
        "[changed] frete.py",
        "A tabela foi trocada. Ainda falta atualizar os testes de integração.",
    )
    summary = summarise(store, session)
    assert summary.title == "Corrija o cálculo do frete para o Nordeste"
    assert summary.tried == ["Tentei arredondar o peso, mas não funcionou."]
    assert summary.next == ["Ainda falta atualizar os testes de integração."]


@pytest.mark.parametrize(
    "lines",
    [
        WORK,
        (*WORK, "Now I'll add the tests."),
        (*WORK, "The export works, but two tests still fail."),
        (*WORK, "Added it. Should empty reports download too?"),
        (*WORK, "Done.", "> Now add a PDF export"),
        (*WORK, "Done.\n\nTODO: handle empty reports"),
        (*WORK, "Done.", "> Let's stop here. Tomorrow we add the button.", "Sure."),
        (*WORK, "Next: the button.", "> what does csv stand for?", "Comma-separated values."),
        (*WORK, "Next: the button.", "> thanks", "You're welcome!"),
        (*WORK, "Next: the button.", "> thanks, that's all for today", "Bye!"),
        (*WORK, "Added it. I haven't wired the button yet."),
        (*WORK, "Corrigi o cálculo. Ainda não atualizei a tabela."),
        (*WORK, "Progress:\n- [x] endpoint\n- [ ] button"),
        (*WORK, "Feito. Próximo passo: ligar o botão."),
        (*WORK, "```\n" + "code()\n" * 900 + "```\nNext step: the button."),
    ],
)
def test_unfinished_work_leaves_a_handoff(store, project, lines):
    assert handoff_of(store, converse(store, project, *lines).id).state == "open"


@pytest.mark.parametrize(
    "lines",
    [
        ("> hi",),
        ("> We decided to use PostgreSQL for orders.",),
        ("> We decided to use PostgreSQL for orders.", "Got it, I'll use PostgreSQL."),
        ("> How does the cache work?", "It is an LRU. Want more detail?"),
        (*WORK, "Done. All tests pass."),
        (*WORK, "Added the export. Is there anything else?"),
        (*WORK, "Added the export. Let me know if it needs changes."),
        (*WORK, "Added the export. Next steps: none."),
        (*WORK, "Next.js now serves the export."),
        (*WORK, "Done.", "> thanks!"),
        (*WORK, "Next: the button.", "> do it", "All done."),
        (*WORK, "Next: the button.", "> no, don't do any of that", "OK."),
        (*WORK, "Próximo passo: o botão.", "> não precisa", "Certo."),
        (*WORK, "Pronto. Não falta nada."),
    ],
)
def test_talk_and_finished_work_leave_none(store, project, lines):
    assert handoff_of(store, converse(store, project, *lines).id) is None


def test_a_farewell_does_not_hide_the_step_before_it(store, project):
    session = converse(store, project, *WORK, "Next: the button.", "> I'll continue tomorrow", "See you!")
    assert summarise(store, session).next[0] == "the button."


def test_a_proposal_is_no_outcome_and_a_yes_is_no_request(store, project):
    offer = "Sugiro usar SQL puro no relatório."
    summary = summarise(store, converse(store, project, *WORK, f"{offer} Posso seguir?", name="one"))
    assert (summary.outcome, summary.questions) == ([], [offer, "Posso seguir?"])
    assert summarise(store, converse(store, project, "> sim, pode ser", name="one")).also_asked == []


PIECES = st.sampled_from(
    ["> ", "[changed] ", "Next steps:", "\n- ", "```", "?", "**", "\n# ", "I tried", " ", "é"]
)


@given(st.lists(st.lists(PIECES | st.text(max_size=8)).map("".join), max_size=6))
def test_every_session_gets_a_title(store, project, lines):
    summary = summarise(store, converse(store, project, *lines, "…"))
    assert 0 < len(summary.title) <= 80


@needs_reference
def test_real_logs():
    run("scan", *sorted((REFERENCE / "data/logs").glob("claude-code-*")))
    found = {session["branch"]: session["summary"] for session in run_json("sessions", "--all")}
    assert found["release/v1.5"]["files"] == ["CLAUDE.md"]
    assert found["hotfix"]["files"] == [".golangci.yml"]
    assert all(summary["goal"] for summary in found.values())
    # Only one of them stops in the middle of its work.
    assert sum(summary["unfinished"] for summary in found.values()) == 1
