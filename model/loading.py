"""The one way in: a path or a fitted object becomes a `Model`."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from sapwood.model.document import parse_document
from sapwood.model.errors import SapwoodError
from sapwood.model.files import read_file
from sapwood.model.model import Model
from sapwood.model.progress import Progress, silent
from sapwood.model.readers.recognise import read_model_file, read_model_object


def load(source: object, progress: Progress = silent) -> Model:
    """Open a document or a saved model by its path, or take a fitted estimator or booster.

    No code from a file is ever run, and the library that made it need not be installed.
    """
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        ensemble = read_model_object(source, progress)
        return Model(replace(ensemble, title=type(source).__name__))
    path = Path(source).expanduser()
    data = read_file(path)
    try:
        if _is_document(data, path):
            return Model(parse_document(data, progress), path.resolve())
        return Model(replace(read_model_file(data, progress), title=path.name))
    except SapwoodError as error:
        raise type(error)(f"{path.name}: {error}") from error


def _is_document(data: bytes, path: Path) -> bool:
    """By content. The suffix only decides whose error message a broken text gets."""
    ends = (data[:4096] + data[-4096:]).decode(json.detect_encoding(data), errors="replace")
    if re.match(r'\s*\{\s*"(learner|features_info|Config)"|\{[LlIUi]', ends):
        return False
    if re.match(r"\s*\{", ends) and re.search(
        r"""["“']?sapwood["”']?\s*:|"nodes"\s*:""", ends, re.IGNORECASE
    ):
        return True
    return path.suffix.lower() == ".sapwood" and re.match(r"\s*[{\[/#]", ends) is not None
