"""A forked process inherits polars' thread pool without its threads, and would wait on it for ever."""

import os
import sys

from sapwood.model.common.errors import SapwoodError

_has_lost_threads = False


def _note_fork() -> None:
    global _has_lost_threads
    _has_lost_threads = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def require_table_threads() -> None:
    if _has_lost_threads:
        raise SapwoodError(
            "Tables cannot be used in a process that was forked after polars had loaded, because it would "
            'hang. Start the workers with multiprocessing.get_context("spawn").'
        )
