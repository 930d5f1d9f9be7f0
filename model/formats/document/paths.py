"""A table's path is absolute in memory and relative in the file, so a folder can move as a whole."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sapwood.model.common.labels import label_of
from sapwood.model.tree.attachment import Source
from sapwood.model.tree.ensemble import Ensemble
from sapwood.resources import SAMPLES_FOLDER

_SAMPLE = "sample:"


def _with_paths(ensemble: Ensemble, change: Callable[[str], str]) -> Ensemble:
    if (attachment := ensemble.attachment) is None:
        return ensemble

    def changed(source: Source) -> Source:
        return replace(source, path=change(source.path)) if source.path else source

    return replace(ensemble, attachment=attachment.with_sources(changed))


def relative_to(ensemble: Ensemble, folder: Path) -> Ensemble:
    def shorten(name: str) -> str:
        path = Path(name)
        if path.parent == (SAMPLES_FOLDER / path.name).resolve().parent:
            return _SAMPLE + path.name
        return Path(os.path.relpath(path, folder)).as_posix() if path.anchor == folder.anchor else name

    return _with_paths(ensemble, lambda name: label_of(shorten(name)))


def resolved_in(ensemble: Ensemble, folder: Path) -> Ensemble:
    def lengthen(name: str) -> str:
        if name.startswith(_SAMPLE):
            return str(SAMPLES_FOLDER / Path(name.removeprefix(_SAMPLE)).name)
        path = Path(os.path.normpath(folder / name.replace("\0", "")))
        # Merely looking for a file on another machine's share would send it the user's credentials.
        is_remote = path.anchor.startswith(("\\\\", "//")) and path.anchor != folder.anchor
        return str(folder / path.name if is_remote else path)

    return _with_paths(ensemble, lengthen)
