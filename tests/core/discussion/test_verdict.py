from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allheard.core.discussion.replies.positions import VOTES
from allheard.core.discussion.setup import TYPES, Rules
from allheard.core.discussion.verdict import Ballot, rule_on, votes_needed

SIGNS = {
    "s": "SUPPORT",
    "w": "SUPPORT_WITH_CONDITIONS",
    "c": "CONCERN",
    "o": "OBJECTION",
    "m": None,
    "k": None,
}


def ballots(signs):
    """One letter a voter: m is missing and k skipped. A capital is a critical role."""
    return [Ballot(SIGNS[sign.lower()], sign.isupper(), sign.lower() == "k") for sign in signs]


@pytest.mark.parametrize(
    ("signs", "options", "expected"),
    [
        ("ssS", {}, ("approved", "threshold_met", False, 0.7)),
        ("sswc", {}, ("approved", "threshold_met", False, 0.7)),
        ("sswc", {"strict": True}, ("rejected", "cannot_pass", False, 0.7)),
        ("sssC", {}, ("approved", "threshold_met", False, 0.7)),
        ("sssO", {}, ("rejected", "cannot_pass", False, 0.8)),
        ("ssssO", {}, ("approved", "threshold_met", False, 0.8)),
        ("ssc", {}, ("rejected", "cannot_pass", False, 0.7)),
        ("ocM", {}, ("rejected", "cannot_pass", False, 0.8)),
        ("sssm", {}, ("approved", "threshold_met", False, 0.7)),
        ("sssM", {}, ("incomplete", "missing_decide", False, 0.8)),
        ("sssK", {}, ("approved", "threshold_met", True, 0.7)),
        ("ssssK", {}, ("approved", "threshold_met", False, 0.7)),
        ("ssm", {}, ("incomplete", "missing_decide", False, 0.7)),
        ("ssm", {"continued": True}, ("approved", "continued", True, 0.7)),
        ("ssM", {"continued": True}, ("incomplete", "missing_decide", False, 0.8)),
        ("ssK", {"continued": True}, ("approved", "continued", True, 0.7)),
        ("sssmO", {"continued": True}, ("incomplete", "missing_decide", False, 0.8)),
        ("ssmm", {"continued": True}, ("incomplete", "missing_decide", False, 0.7)),
        ("smm", {}, ("incomplete", "too_few", False, 0.7)),
        ("s", {}, ("approved", "threshold_met", False, 0.7)),
        ("m", {}, ("incomplete", "too_few", False, 0.7)),
        ("ssssssssMM", {}, ("incomplete", "too_few", False, 0.8)),
        ("sssssssccc", {}, ("approved", "threshold_met", False, 0.7)),
        ("sssscM", {"rules": TYPES["bug_triage"]}, ("incomplete", "too_few", False, 0.8)),
        ("ssssK", {"rules": TYPES["feature_planning"]}, ("approved", "threshold_met", True, 0.7)),
    ],
)
def test_the_decision_table(signs, options, expected):
    ruling = rule_on(ballots(signs), **{"rules": Rules(), "strict": False, "continued": False, **options})
    assert (ruling.decision, ruling.reason, ruling.provisional, ruling.threshold) == expected


def test_fractions_are_compared_exactly():
    for hundredths, voters in product(range(1, 101), range(1, 33)):
        fewest = min(n for n in range(voters + 1) if Fraction(n, voters) >= Fraction(hundredths, 100))
        assert votes_needed(hundredths / 100, voters) == fewest


SHARES = st.sampled_from([0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0])
RULES = st.sampled_from(list(TYPES.values())) | st.builds(
    Rules, threshold=SHARES, partial_threshold=SHARES, max_missing_critical=st.integers(0, 2)
)
PANELS = st.text("sssswcomkSSOMK", min_size=1, max_size=8).filter(
    lambda signs: sum(map(signs.lower().count, "mk")) < 4
)


@settings(max_examples=400)
@given(PANELS, RULES, st.booleans(), st.booleans())
def test_the_missing_votes_cannot_overturn_a_decision(signs, rules, strict, continued):
    cast = ballots(signs)
    ruling = rule_on(cast, rules, strict=strict, continued=continued)
    ways = [
        [ballot] if ballot.position else [ballot, *(Ballot(v, ballot.critical_role) for v in VOTES)]
        for ballot in cast
    ]
    outcomes = {
        rule_on(filled, rules, strict=strict, continued=continued).decision for filled in product(*ways)
    }
    assert ruling.decision == "incomplete" or ruling.provisional or outcomes == {ruling.decision}


@given(PANELS, RULES, st.text("mMkK", min_size=1, max_size=4))
def test_a_failure_is_neither_support_nor_opposition(signs, rules, failures):
    before, after = (
        rule_on(ballots(each), rules, strict=False, continued=False) for each in (signs, signs + failures)
    )
    assert (after.support, after.oppose) == (before.support, before.oppose)
