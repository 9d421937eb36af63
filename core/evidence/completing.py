"""Completing a path or a revision that is being typed. Only names are read."""

import os
import re
from pathlib import Path

from allheard.core.errors import InputError
from allheard.core.evidence.git import Git


def complete_path(typed: str, folder: Path) -> str | None:
    """The line's last word becomes the first path that starts so. Hidden files wait for their dot."""
    parent, start = os.path.split(re.split(r"\s", typed)[-1])
    try:
        with os.scandir(folder / os.path.expanduser(parent)) as entries:
            # A name with a space would need quotes around what is typed already.
            fitting = (each for each in entries if re.fullmatch(r"""[^\s"']+""", each.name))
            names = [each.name + "/" * each.is_dir() for each in fitting if each.name.startswith(start)]
    except (OSError, ValueError):
        return None
    shown = (name for name in names if name.isprintable() and (start or not name.startswith(".")))
    return typed + name[len(start) :] if (parent or start) and (name := min(shown, default="")) else None


def complete_revision(typed: str, folder: Path) -> str | None:
    """The name after the last `..` becomes a branch or tag, the one with the latest commit first."""
    start = re.split(r"\.{2,3}", typed)[-1]
    try:
        names = Git(folder).text("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)")
    except InputError:
        return None
    fitting = (
        name for name in ["HEAD", *names.splitlines()] if name.startswith(start) and name.isprintable()
    )
    return typed + name[len(start) :] if (name := next(fitting, "")) else None
