"""Where Sapwood keeps its own files."""

import os
from pathlib import Path
from typing import Literal

import platformdirs


def user_folder(kind: Literal["config", "state", "cache"]) -> Path:
    """SAPWOOD_HOME, if it is set, holds all three."""
    if home := os.environ.get("SAPWOOD_HOME"):
        return Path(home, kind)
    return Path(getattr(platformdirs, f"user_{kind}_dir")("sapwood", appauthor=False))


def kernel_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_folder("cache"))
