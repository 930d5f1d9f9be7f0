"""JSON as Python reads it, which unlike the standard allows the NaN that XGBoost writes."""

import json
from typing import Any

from sapwood.model.common.progress import Progress, silent
from sapwood.model.formats.containers.damage import parsing


def parse_json(text: str | bytes, progress: Progress = silent) -> object:
    def breathe(members: dict[str, Any]) -> dict[str, Any]:
        """A call into Python lets other threads run during a long parse, and lets it be cancelled."""
        progress(0)
        return members

    with parsing("the JSON", ValueError, RecursionError):
        return json.loads(text, object_hook=breathe)
