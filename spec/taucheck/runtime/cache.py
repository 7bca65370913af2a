"""Where taucheck keeps what it can make again: builds, toolchains and proof results."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_directory(*parts: str) -> Path:
    """A folder under `$TAUCHECK_CACHE`, or else under the user's cache; created if it is missing."""
    path = Path(os.environ.get("TAUCHECK_CACHE") or user_cache_path("taucheck")).absolute().joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
    return path
