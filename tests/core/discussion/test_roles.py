import pytest

from allheard.core.discussion.prompting.roles import find_role, roles, search_roles
from tests.support.paths import SHARED, needs_shared


@needs_shared
def test_every_chain_of_the_recovery_matrix_ships():
    matrix = (SHARED / "requirements" / "recovery-matrix.md").read_text(encoding="utf-8")
    tables = matrix.split("## Fallback Chains")[1].split("## Recovery Logging")[0]
    rows = [line.strip("| ").split(" | ") for line in tables.splitlines() if line.startswith("| ")]
    chains = {row[0]: [title for title in row[1:] if title != "-"] for row in rows if "Primary" not in row[0]}
    assert len(chains) == 42
    assert {title: [roles()[name].title for name in find_role(title).chain] for title in chains} == chains


def test_every_role_has_its_own_short_prompt_and_a_chain_of_other_roles():
    assert len({role.prompt for role in roles().values()}) == len(roles()) == 48
    for role in roles().values():
        assert role.prompt.startswith("You ") and 2 <= role.prompt.count(". ") + 1 <= 4
        assert role.chain and set(role.chain) <= roles().keys() - {role.name}
        assert find_role(role.title) is find_role(role.name.upper()) is role


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" security  unified EXPERT ", "security"),
        ("Security Expert", "security"),
        ("debug-specialist", "debug_specialist"),
        ("DB Query Optimizer", "db_query"),
        ("Affected Team Lead", "affected_team_lead"),
    ],
)
def test_a_role_is_found_as_people_type_it(typed, name):
    assert find_role(typed).name == name


def test_an_unknown_role_is_not_guessed():
    assert find_role("secur") is None
    assert find_role("") is None


def test_search_puts_common_roles_first_and_falls_back_to_prompts():
    def found(query):
        return [role.name for role in search_roles(query)]

    assert found(" ")[:5] == ["architect", "coder", "reviewer", "security", "tester"]
    assert "mql" not in found("")
    assert found("Security") == ["security", "offensive_security", "security_auth"]
    assert found("playwright") == ["browser_automation"]
    assert found("astrology") == []
