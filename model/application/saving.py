"""Saving a model."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from sapwood.model.application.rows import RowMethods
from sapwood.model.common.files import protect, write_file
from sapwood.model.common.progress import Progress, silent
from sapwood.model.formats.document import document_bytes
from sapwood.model.formats.document.paths import relative_to
from sapwood.model.tree.listing import with_needed_labels

if TYPE_CHECKING:
    pass


class FileMethods(RowMethods):
    def protect_inputs(self, output: Path) -> None:
        """Refuse to write over the file that the model was imported from, or a table that is attached."""
        protect(output, self.imported_from)
        if attachment := self.ensemble.attachment:
            protect(output, *(source.path for source in attachment.sources))

    def save(
        self, path: str | os.PathLike[str], progress: Progress = silent, *, with_rows: bool | None = None
    ) -> None:
        """Write a `.sapwood` document, though never over a file that the model was made from.

        Parameters
        ----------
        path : path
        with_rows : bool, optional
            Whether the document holds its tables, of up to a million cells each, or only links to them.
            By default it holds pasted rows, and those that it held when it was opened.
        """
        model = self if with_rows is None else self.keeping_rows(with_rows)
        target = Path(path).expanduser()
        write_file(target, model.document_for(target, progress))

    def document_for(self, target: Path, progress: Progress = silent) -> bytes:
        """What `save` writes at this path."""
        self.protect_inputs(target)
        ensemble = with_needed_labels(self.ensemble)
        return document_bytes(relative_to(ensemble, target.resolve().parent), progress)
