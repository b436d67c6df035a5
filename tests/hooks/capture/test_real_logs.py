"""The logs that the hosts themselves wrote, which are not ours to keep here."""

import json
import re

import pytest

from tests.support.program import REFERENCE, needs_reference, run_json

pytestmark = needs_reference


def expectations():
    for listing in sorted(REFERENCE.glob("hosts/samples/*/expected-user-text.json")):
        for name, said in json.loads(listing.read_text()).items():
            yield pytest.param(listing.parent / "logs" / name, said, id=f"{listing.parent.name}/{name}")


@pytest.mark.parametrize(("path", "said"), list(expectations()))
def test_a_sample_gives_exactly_what_the_user_wrote(path, said):
    assert run_json("scan", path, "-p", "sample")["skipped_lines"] == 0
    turns = run_json("logs", "-k", 1000, "-p", "sample")
    unwrapped = [re.sub("</?pasted_content[^>]*>", "", text).split() for text in said]
    assert [turn["content"].split() for turn in reversed(turns) if turn["role"] == "user"] == unwrapped
    assert "engrim-memory" not in json.dumps(turns)


def test_every_log_scans_cleanly_and_a_second_scan_adds_nothing():
    paths = [*REFERENCE.glob("data/logs/claude-code-*"), *REFERENCE.glob("hosts/samples/*/logs/*.jsonl")]
    first, second = run_json("scan", *paths), run_json("scan", *paths)
    assert (first["files"], first["skipped_lines"], first["skipped_files"]) == (len(paths), 0, 0)
    assert first["turns"] > first["candidates"] > 0
    assert (second["turns"], second["candidates"]) == (0, 0)
    assert "/home/dev/shop" in [summary["project"] for summary in run_json("projects")]
