"""The decision record."""

import re

import pytest

from allheard.core.discussion.commands import Decide
from allheard.core.reports.render import render
from tests.support.model_server import vote
from tests.support.virtual import World, fail, settings_for, virtual

QUESTION = "Our jobs are lost when a worker dies, about twice a week. Which queue should the shop use?"
PROPOSAL = """# Keep jobs in Postgres

Move the queue into the database that we already run.

## Reasons

- A job and its order share one transaction.

```sh
# Risks
migrate
```

## Alternatives

- **Redis**: it is fast, but it loses jobs.
- **Kafka**: it scales, but nobody here runs it.

## Risks

- Polling loads the database.

[CHOICE: Postgres]
[POSITION: PROPOSAL]"""
ARGUMENTS = "[FOR: SQS] - There is no server.\n[AGAINST: SQS] - It ties us to AWS."
REVISION = (
    PROPOSAL.replace("[CHOICE", "## Response to the reviewers\n\nYou are right.\n\n[CHOICE")
    + " - I added an index."
)


def chooses(option, reason):
    return f"{ARGUMENTS}\n\n[CHOICE: {option}] - {reason}"


def headings(record):
    return re.findall(r"^#+ .*", re.sub(r"(?s)```.*?```", "", record), re.M)


def below(heading, record):
    return record.partition(f"# {heading}\n")[2].partition("\n#")[0].strip()


async def decided_world():
    world = World()
    world.script("architect", chooses("Postgres", "It is transactional"), PROPOSAL, REVISION)
    world.script("coder", chooses("Postgres", "we run it"), vote("CONCERN", "no index"), vote())
    world.script("reviewer", chooses("Redis", "It is fast"), fail("overloaded"), vote())
    world.script(
        "security", chooses("Postgres", "we run it"), vote("SUPPORT_WITH_CONDITIONS", "Limit the role")
    )
    await world.ask(QUESTION, options=["Redis", "Postgres", "SQS"])
    return world


@virtual
async def test_a_choice_is_recorded_in_the_form_of_madr():
    world = await decided_world()
    assert render(world.discussion, "adr").startswith("---\nstatus: proposed\ndate: 20")

    record = render(await world.do(Decide("accept", "We trust it")), "adr")

    assert record.startswith("---\nstatus: accepted\n")
    assert headings(record) == [
        "# Keep jobs in Postgres",
        "## Context and Problem Statement",
        "## Considered Options",
        "## Decision Outcome",
        "### Consequences",
        "### Dissent",
        "## Pros and Cons of the Options",
        *(f"### {option}" for option in ("Redis", "Postgres", "SQS", "Kafka")),
        "## More Information",
    ]
    assert below("Context and Problem Statement", record) == QUESTION
    assert "First choices: Postgres 3, Redis 1" in below("Considered Options", record)
    assert below("Decision Outcome", record).startswith(
        'Chosen option: "Postgres", because we trust it.\n\nMove the queue into'
    )
    assert below("SQS", record) == "- Good, because there is no server.\n- Bad, because it ties us to AWS."
    assert all(words in below("Consequences", record) for words in ("Polling loads", "Limit the role"))
    assert "I added an index." in record
    assert not any(words in record for words in ("\n>", "You are right", "CHOICE", "overloaded", "Missing"))


@virtual
async def test_a_record_names_the_dissent_and_whoever_stayed_unheard():
    world = World()
    world.script("coder", vote("OBJECTION", "It loses jobs"))
    world.script("security", fail("quota"))
    await world.ask(QUESTION, rounds=1)
    assert below("Decision Outcome", render(world.discussion, "adr")).startswith("Proposed option:")

    record = render(await world.do(Decide("reject")), "adr")

    assert "status: rejected" in record and "Rejected option:" in record
    assert "coder, **objection**: It loses jobs." in below("Dissent", record)
    assert "- security: **not heard** (" in record


@virtual
async def test_a_rejected_proposal_is_not_recorded_as_if_it_applied():
    world = await decided_world()
    record = render(await world.do(Decide("reject", "We go with Redis")), "adr")

    assert headings(record)[0] == "# Rejected: Keep jobs in Postgres"
    assert "The lead had proposed this:\n\n> Move the queue" in record
    assert below("Consequences", record).startswith("None, since the proposal was rejected. Had it been")


@virtual
async def test_a_record_says_each_thing_once_and_who_broke_a_tie():
    world = World()
    against = "[AGAINST: Postgres] - Polling loads the database.\n[AGAINST: Redis] - Failover loses jobs.\n"
    proposal = PROPOSAL.replace("it is fast, but it loses jobs.", "Clients abound. But: Failover loses jobs.")
    world.script("architect", f"{against}[CHOICE: Postgres] - Postgres is here", proposal)
    world.script("coder", "[CHOICE: Postgres] - Django has it, and we use Django", vote())
    world.script("reviewer", "[CHOICE: Redis] - Clients abound", vote("CONCERN", "Nobody has tested it"))
    world.script("security", "[CHOICE: Redis] - Clients abound", vote())
    record = render(await world.ask(QUESTION, options=["Redis,", "Postgres"], rounds=1), "adr")

    assert below("Redis", record) == "- Good, because clients abound.\n- Bad, because failover loses jobs."
    assert "because Postgres is here" in record and "because Django has it" in record
    assert record.count("olling loads") == record.count("obody has tested") == record.count("its tie") == 1
    assert "The lead proposes Postgres, and so breaks its tie with Redis. Its reasons follow." in record


@virtual
async def test_a_raised_threshold_names_the_critical_voters():
    world = World(settings_for(("architect", "coder", "reviewer", "security", "tester")))
    world.script("security", vote("OBJECTION", "It leaks"))
    report = render(await world.ask(QUESTION, rounds=1), "md")
    assert "It needs 4 votes, not 3, while a critical voter (security) objects or is missing." in report


@pytest.mark.parametrize(
    ("proposal", "title"),
    [
        ("## Recommendation: move to `SQS`\n\nIt is managed.", "Move to SQS"),
        ("## Summary\n\n**Recommendation:** keep Redis [S1]. It is fast.", "Keep Redis"),
        (
            "I recommend that we move the job queue to Postgres, because jobs and orders commit together.",
            "Move the job queue to Postgres",
        ),
        ("Yes.", "Which queue should the shop use?"),
        (fail("quota"), "Which queue should the shop use?"),
    ],
)
@virtual
async def test_the_title_is_short_and_never_cut_off(proposal, title):
    world = World()
    world.script("architect", proposal)
    assert headings(render(await world.ask(QUESTION), "adr"))[0] == f"# {title}"
