"""An MLflow model folder: which of its files is the model, and what its signature calls the columns."""

from dataclasses import dataclass
from pathlib import Path

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.files import read_file
from sapwood.model.formats.containers.damage import parsing
from sapwood.model.formats.containers.fields import Fields, as_fields, as_label, as_sequence
from sapwood.model.formats.containers.json_text import parse_json

_MANIFEST = "MLmodel"
_MOST_BYTES = 2**22
# The key under which each flavour names its file, and the file if it does not.
_FLAVOURS = {
    "sklearn": ("pickled_model", "model.pkl"),
    "xgboost": ("data", "model.xgb"),
    "lightgbm": ("data", "model.lgb"),
    "catboost": ("data", "model.cb"),
}


@dataclass(frozen=True)
class Packaged:
    folder: Path
    file: Path
    names: tuple[str, ...]


def is_mlflow(path: Path) -> bool:
    return path.name == _MANIFEST or path.is_dir()


def read_mlflow(path: Path) -> Packaged:
    """From the folder, or from its MLmodel file."""
    import yaml  # slow to load, and needed for nothing else

    folder = (path if path.is_dir() else path.parent).resolve()
    if not (folder / _MANIFEST).is_file():
        raise SapwoodError(f"This folder has no {_MANIFEST} file. Open a model's file or its MLflow folder.")
    manifest = _inside(folder, _MANIFEST)
    limits.require_within(manifest.stat().st_size, _MOST_BYTES, f"bytes in {_MANIFEST}")
    with parsing(_MANIFEST, yaml.YAMLError, RecursionError, ValueError, OverflowError):
        # This loader makes only texts, lists and dictionaries, and merges none.
        saved = as_fields(yaml.load(read_file(manifest), yaml.BaseLoader), _MANIFEST)
    flavours = saved.fields("flavors")
    for flavour, (key, usual) in _FLAVOURS.items():
        if flavour in flavours:
            return Packaged(folder, _inside(folder, flavours.fields(flavour).text(key, usual)), _names(saved))
    raise SapwoodError(
        f"This MLflow model has none of the flavours {quoted(list(_FLAVOURS))}, so only its own code can run "
        "it. Log the tree model with its library's flavour, or open the tree model's own file."
    )


def _inside(folder: Path, name: str) -> Path:
    with parsing("the name of the model's file", ValueError, OSError, RuntimeError):
        file = (folder / name).resolve()
        is_inside = file.is_relative_to(folder)
        is_there = is_inside and file.is_file()
    shown = as_label(name[:80], "a file's name")
    if not is_inside:
        raise SapwoodError(f"“{shown}” leads outside the model's folder. Put the file itself in the folder.")
    if not is_there:
        raise SapwoodError(f"The model's file “{shown}” is not in its folder. Download the whole folder.")
    return file


def _names(saved: Fields) -> tuple[str, ...]:
    """None where the signature is absent, or is of tensors or of columns without names."""
    inputs = Fields(saved.get("signature"), "the signature").text("inputs", "null")
    listed = parse_json(inputs) or ()
    columns = [as_fields(each, "a column of the signature") for each in as_sequence(listed, "the signature")]
    if any("name" not in column or "tensor-spec" in column for column in columns):
        return ()
    names = tuple(as_label(column.value("name"), "a column's name") for column in columns)
    return () if all(name.isdigit() for name in names) else names
