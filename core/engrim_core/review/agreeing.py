"""Decisions that take two turns: a proposal and a yes, or a question and its answer."""

from __future__ import annotations

from itertools import groupby

from engrim_core.lean import TYPE_CHECKING
from engrim_core.review.cues import CUES
from engrim_core.review.features import read_words
from engrim_core.review.finding import Find
from engrim_core.review.language import word_set
from engrim_core.review.replies import agrees, objects
from engrim_core.review.scale import score_of
from engrim_core.review.scoring import score_sentences
from engrim_core.review.sentences import split_sentences
from engrim_core.review.wording import after_phrase, phrases, plain, without_filler, write_draft

if TYPE_CHECKING:
    from engrim_core.records import Turn
    from engrim_core.review.model import Model
    from engrim_core.review.sentences import Sentence

_OFFERS = phrases("""
    i recommend, i'd recommend, i would recommend, i suggest, i'd suggest, i would suggest, i propose,
    i'd propose, my recommendation is to, my suggestion is to, i think we should, we should, we could, we can,
    i'd, i would, i can, i could, should we, should i, shall we, shall i, how about, what about, what if we,
    want me to, do you want me to, do you want to, would you like me to, would you like to, let's, proposal,
    recommendation, my recommendation, the best option is to, it would be better to, recomendo, eu recomendo,
    sugiro, eu sugiro, proponho, que tal, podemos, devemos, posso, quer que eu, minha recomendação é,
    minha sugestão é, o melhor é, acho melhor, vamos
""")
_ADVICE = word_set("recommend suggest propose recommendation suggestion proposal")
_CHOOSING = word_set("USE SWITCH INSTEAD KEEP DROP DECIDED ALWAYS RULE AVOID")
# Agreeing to these gets a job done, and settles nothing for later.
_CHORES = word_set("""
    commit push pr proceed continue start begin next ready check look investigate review rerun try fix now
    first show explain merge kill address addressing tackle
""")
_ORDINALS = {"first": "1", "second": "2", "third": "3"}
_AGREED = 1.2  # the least margin of a proposal that was agreed to
_ANSWERED = 1.5
_CLOSING_SENTENCES = 8


def agreed_proposal(turn: Turn, model: Model | None = None) -> list[Find]:
    """The proposal in an agent's turn that a yes refers to, if it settles something."""
    best: Find | None = None
    for sentence in split_sentences(turn.text)[-_CLOSING_SENTENCES:]:
        if proposal := _proposal(sentence):
            margin = max((each.margin for each in score_sentences(proposal, "user", model)), default=0.0)
            draft = write_draft(proposal, "decision")
            find = Find(turn, sentence.text, draft, score_of(_AGREED + max(margin, 0) / 2))
            best = find if best is None or find.score > best.score else best
    return [best] if best else []


def chosen_option(turn: Turn, reply: str) -> list[Find]:
    """The item of an agent's list that `option B` or `the second one` picks."""
    words = [_ORDINALS.get(word, word) for word in reply.lower().replace(",", " ").replace(".", " ").split()]
    labels = [word for word in words if len(word) == 1 and word in "12345bcd"]
    labels += (
        ["a"]
        if words[-1:] == ["a"] or "option a " in f"{' '.join(words)} ".replace("opção", "option")
        else []
    )
    if len(labels) != 1 or not any(
        word in turn.text.lower() for word in ("option", "opç", "approach", "alternativ")
    ):
        return []
    for _, (sentence, *_rest) in groupby(split_sentences(turn.text), lambda each: each.line):
        line = plain(turn.text[turn.text.rfind("\n", 0, sentence.start) + 1 : sentence.end]).lstrip("#-*• ")
        named = after_phrase(line, (f"option {labels[0]}", f"opção {labels[0]}"))
        option = named or (line[2:] if line[:2].lower() in (f"{labels[0]}.", f"{labels[0]})") else "")
        if len(option.split()) >= 2 and not sentence.asks:
            draft = write_draft(_without_advice(option.lstrip(" :.—–-")), "decision")
            is_chore = not (_CHORES | {"run"}).isdisjoint(read_words(draft.summary)[:1])
            return [] if is_chore else [Find(turn, sentence.text, draft, score_of(_AGREED))]
    return []


def answered_question(turn: Turn) -> list[Find]:
    """A choice that the user made in the host's own dialog, which is logged as `question → choice`."""
    question, _, choice = (plain(part) for part in turn.text.rpartition(" → "))
    asked, reply = read_words(question), read_words(choice)
    cues = {CUES.get(word) for word in asked}
    if not question or not reply or (not _CHORES.isdisjoint(asked) and cues.isdisjoint(_CHOOSING)):
        return []
    sentences = split_sentences(question)
    question = sentences[-1].text if sentences else question
    offer = _proposal(sentences[-1]) if sentences and len(reply) == 1 else None
    if offer and (agrees(reply) or objects(reply)):
        said = offer if agrees(reply) else f"{question.rstrip('?')}: {choice}"
    else:
        said = f"{question.rstrip('?')}: {_without_advice(choice)}"
    return [Find(turn, turn.text[:1000], write_draft(said, "decision"), score_of(_ANSWERED))]


def _proposal(sentence: Sentence) -> str | None:
    """`Shall I use X for Y?` as `use X for Y`; None for what proposes no lasting choice."""
    text = plain(sentence.text)
    clauses = (text, without_filler(text), *(text.partition(mark)[2] for mark in (", so ", ", ", " — ")))
    rest = next(filter(None, (after_phrase(clause, _OFFERS) for clause in clauses)), "").strip(" :,?.")
    rest = rest.removeprefix("that ").removeprefix("que ").removeprefix("we ")
    words = read_words(rest)
    if (
        len(words) < 3
        or "or" in words
        or not _CHORES.isdisjoint(words[:2])
        or words[0] in ("be", "not", "also")
    ):
        return None
    chooses = not _CHOOSING.isdisjoint(map(CUES.get, read_words(text))) or words[0] in ("store", "storing")
    return rest if chooses or not _ADVICE.isdisjoint(read_words(text)) else None


def _without_advice(choice: str) -> str:
    for mark in ("(Recommended)", "(recommended)", "(Recomendado)", "(recomendado)"):
        choice = choice.replace(mark, "")
    return choice.strip()
