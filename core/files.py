"""Writing a file whole or not at all."""

import os
import stat
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """A new file is private to the user, and one that exists keeps its permissions. Raises `OSError`."""
    import tempfile

    if path.exists() and not path.is_file():
        path.write_bytes(content)  # A device or a pipe is written to, never replaced.
        return
    path = Path(os.path.realpath(path))
    descriptor, draft = tempfile.mkstemp(prefix=".allheard-", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if path.exists():
            os.chmod(draft, stat.S_IMODE(path.stat().st_mode))
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
