"""Agenda files for tests."""

import json


def write_agenda(path, *items, **top):
    """An item is a dict, or its id alone. Its question is "Question ID?" unless it gives one."""

    def lines(fields):
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())

    tables = [{"id": item} if isinstance(item, str) else item for item in items]
    body = "".join(
        f"\n[[item]]\n{lines({'question': 'Question ' + each['id'] + '?', **each})}" for each in tables
    )
    path.write_text(lines(top) + body)
    return path


def states(agenda):
    return {row.step.name: row.state for row in agenda.board.rows}
