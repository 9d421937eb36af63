"""Every review of the findings' own tests is exported, and must tell the same story after an import."""

import json
from copy import deepcopy
from functools import partial

import msgspec
import pytest

from allheard.core import as_json
from allheard.core.discussion.fold import fold
from allheard.core.redact import Redactor
from allheard.core.reports.transcripts.journal import events_of
from allheard.core.reports.transcripts.own_json import read_json
from allheard.core.reports.transcripts.record import BadTranscript
from tests.core.engine import test_findings as reviews
from tests.core.engine import test_reviewing_again


def imported(export):
    return as_json(fold(events_of(read_json(msgspec.Raw(json.dumps(export))), Redactor(), 2e9)))


def story(export):
    return export["verdict"], export["findings"]


def scenarios():
    for name, test in (vars(reviews) | vars(test_reviewing_again)).items():
        marks = [mark.args for mark in getattr(test, "pytestmark", []) if mark.name == "parametrize"]
        if name.startswith("test_") and "in_ask" not in name and len(marks) < 2:
            names, rows = marks[0] if marks else ((), [()])
            for row in rows:
                yield partial(
                    test, **{names: row} if isinstance(names, str) else dict(zip(names, row, strict=True))
                )


@pytest.fixture(scope="module")
def exports():
    found = []

    def verdict_of(discussion, original=reviews.verdict_of):
        found.append(as_json(discussion))
        return original(discussion)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reviews, "verdict_of", verdict_of)
        for scenario in scenarios():
            scenario()
    return found


def test_the_verdict_and_the_findings_come_back(exports):
    reasons = {export["verdict"]["reason"] for export in exports}
    assert reasons >= {"blocker", "unsettled", "missing_decide", "threshold_met", "cannot_pass"}
    assert any(export["carried"] for export in exports)
    for export in exports:
        assert story(imported(export)) == story(export)


def test_a_file_that_has_lost_its_findings_is_refused(exports):
    export = deepcopy(next(each for each in exports if each["verdict"]["reason"] == "unsettled"))
    raising = export["rounds"][0]["turns"][0]["filing"]
    raising["reports"][0][1]["severity"] = "minor"
    with pytest.raises(BadTranscript, match="was not approved"):
        imported(export)
    raising["reports"] = []
    with pytest.raises(BadTranscript, match="none of its answers raises"):
        imported(export)
