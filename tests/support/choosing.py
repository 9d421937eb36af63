"""A panel that chooses between three queues."""

from tests.support.model_server import vote

OPTIONS = ("Redis", "Postgres", "A | *B*")
PROPOSAL = "# Keep jobs in Postgres\n\nWe run it already.\n\n[CHOICE: Postgres]\n[POSITION: PROPOSAL]"
LINE = "First choices: Redis 3, Postgres 1"


def script_a_choice(server):
    """The lead alone chooses Postgres, and proposes it."""
    server.script("architect", "[CHOICE: Postgres] - It is transactional.", PROPOSAL)
    for voter in ("coder", "reviewer", "security"):
        server.script(voter, "[CHOICE: Redis] - It is fast.", vote())
