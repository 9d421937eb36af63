import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"

MACHINE_ENVIRONMENT = dict(os.environ)
"""As it was before scrubbing. Only for finding and installing tools, never for running the product."""

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public samples are not beside this clone")
