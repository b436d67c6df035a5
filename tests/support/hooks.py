"""Calling a hook as a host would, and reading its reply."""

import json

from engrim_hooks.arguments import parse_call
from engrim_hooks.dispatch import respond


def hook(arguments, **payload):
    """In this process, which is quick. `program.run` covers the way in and out."""
    return respond(parse_call(arguments.split()), payload)


def told(outcome):
    """The text in a reply of any dialect that the model would get."""
    if not outcome.reply.startswith("{"):
        return outcome.reply
    reply = json.loads(outcome.reply)
    step = (reply.get("injectSteps") or [{}])[0]
    return (
        reply.get("hookSpecificOutput", reply).get("additionalContext")
        or reply.get("additional_context")
        or step.get("ephemeralMessage")
        or step.get("systemMessage", {}).get("systemMessage", "")
    )


def turns_in(store):
    """Every stored turn as (role, text), in order."""
    return store.rows("SELECT role, text FROM turns ORDER BY id")
