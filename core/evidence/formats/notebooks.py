"""A Jupyter notebook as its cells and their text output, without the pictures."""

import json
from collections.abc import Iterator
from typing import Any

from allheard.core.text import printable


def as_markdown(text: str) -> str:
    blocks = []
    for number, cell in enumerate(json.loads(text)["cells"], 1):
        if source := "".join(cell.get("source", "")).strip("\n"):
            blocks.append(f"[Cell {number}, {cell['cell_type']}]\n{source}")
        if output := "\n".join(_outputs(cell)).strip("\n"):
            blocks.append(f"[Output of cell {number}]\n{printable(output)}")
    return "\n\n".join(blocks) + "\n"


def _outputs(cell: dict[str, Any]) -> Iterator[str]:
    for output in cell.get("outputs", ()):
        forms = output.get("data", {})
        if output["output_type"] == "error":
            yield "\n".join(output.get("traceback") or [f"{output['ename']}: {output['evalue']}"])
        elif text := output.get("text") or forms.get("text/markdown") or forms.get("text/plain"):
            yield "".join(text).rstrip("\n")
        if any(form.startswith("image/") for form in forms):
            yield "(A picture, which is not shown.)"
