"""Reading a document's text and header. `nodes` reads each tree."""

import json
import re
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError, located, quoted
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.compute.criteria import CRITERIA
from sapwood.model.formats.document.conversion import (
    attachment_from,
    feature_from,
    origin_from,
    target_steps_from,
)
from sapwood.model.formats.document.derived import tally_from
from sapwood.model.formats.document.nodes import TreeBuilder
from sapwood.model.formats.document.records import VERSION, Header, TreeRecord, Version
from sapwood.model.formats.document.settings import settings_from
from sapwood.model.formats.document.upgrading import from_format_1
from sapwood.model.tree.cutoff import Cutoff
from sapwood.model.tree.ensemble import CriterionName, Ensemble
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.validation import validate


def parse_document(data: bytes, progress: Progress = silent, *, as_graphs: bool = True) -> Ensemble:
    """Without `as_graphs`, typed trees take the way of fitted ones, which needs no networkx."""
    header = _header(data)
    if not header.trees:
        raise SapwoodError('The document has no trees. Add "trees": [{"nodes": [...]}].')
    return ensemble_from(header, header.trees, progress, as_graphs)


@np.errstate(over="ignore", invalid="ignore")  # validation names the node whose figure is too large
def ensemble_from(
    header: Header,
    records: Sequence[TreeRecord | msgspec.Raw],
    progress: Progress = silent,
    as_graphs: bool = True,
) -> Ensemble:
    """Trees that are still text are decoded one at a time."""
    tallies = list(map(tally_from, header.tallies))
    features = [feature_from(record, tallies) for record in header.features]
    statistics = Statistics.named(header.statistics) if header.statistics else None
    # A fitted model can have millions of nodes, which only arrays take in quickly.
    as_graphs = as_graphs and header.origin is None
    builder = TreeBuilder(features, len(header.classes), statistics, as_graphs)
    trees = []
    nodes = 0
    for number, record in enumerate(tracked(records, progress), 1):
        with located(f"Tree {number}" if len(records) > 1 else ""):
            trees.append(builder.build(record if isinstance(record, TreeRecord) else _tree_record(record)))
        nodes += len(trees[-1])
        limits.require_within(nodes, limits.NODES, "nodes")
    classes = tuple(map(str, header.classes)) or tuple(f"class {k}" for k in range(builder.classes))
    ensemble = Ensemble(
        tuple(trees),
        tuple(builder.features),
        _criterion(header.criterion, trees[0].statistics),
        classes,
        title=header.title,
        guide=header.guide,
        inputs=header.inputs,
        targets=header.targets,
        combine=header.combine,
        base=header.base,
        link=header.link,
        slope=header.slope,
        target_steps=target_steps_from(header.target_steps),
        cutoff=Cutoff(header.cutoff.positive, header.cutoff.probability) if header.cutoff else None,
        origin=origin_from(header.origin) if header.origin else None,
        attachment=attachment_from(header.data) if header.data else None,
        groups=header.groups,
        chosen_event=header.event_class,
        had_missing=frozenset(header.had_missing),
        settings=settings_from(header.settings),
    )
    return validate(ensemble)


def _header(data: bytes) -> Header:
    try:
        text = data.decode(json.detect_encoding(data)).encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise SapwoodError(f"Line {line} is not UTF-8 text. Save the file again as UTF-8.") from error
    try:
        version = msgspec.json.decode(text, type=Version).sapwood
        if version not in range(1, VERSION + 1):
            raise SapwoodError(
                f"The document is in format {version}, and this Sapwood reads formats 1 to {VERSION}. "
                "Update Sapwood to open it."
            )
        header = msgspec.json.decode(text, type=Header)
        return from_format_1(header) if version == 1 else header
    except msgspec.ValidationError as error:
        raise SapwoodError(f"The document is not valid: {in_words(error)}.") from error
    except msgspec.DecodeError as error:
        place = re.search(r"(.*) \(byte (\d+)\)", str(error))
        cause = place[1] if place else "the text stops short"
        offset = int(place[2]) if place else len(text.rstrip())
        line = text.count(b"\n", 0, offset) + 1
        raise SapwoodError(
            f"Line {line} is not valid JSON ({cause.removeprefix('JSON is malformed: ')}). "
            "Check the commas, brackets and straight double quotes there."
        ) from error
    except RecursionError as error:
        raise SapwoodError("The document's brackets are nested too deeply.") from error


def _tree_record(text: msgspec.Raw) -> TreeRecord:
    try:
        return msgspec.json.decode(text, type=TreeRecord)
    except msgspec.DecodeError as error:
        place = re.search(r"\$\.nodes\[(\d+)\]", str(error))
        if not place:
            raise SapwoodError(f"The tree is not valid: {in_words(error)}.") from error
        position = int(place[1])
        node = json.loads(bytes(text), parse_int=str)["nodes"][position]
        has_id = isinstance(node, dict) and "id" in node
        name = f"Node {node['id']}" if has_id else f"Entry {position + 1} of the nodes"
        raise SapwoodError(f"{name}: {in_words(error)}.") from error


def in_words(error: Exception, renamed: Mapping[str, str] | None = None) -> str:
    """msgspec says what is wrong, and where, only in its message."""
    message, _, place = str(error).partition(" - at ")
    keys = re.findall(r"\.(\w+)", place)
    for jargon, words in {
        r" \| null": "",
        "`float`": "a number",
        "`int`": "a whole number",
        "`str`": "text",
        "`array`": "a list",
        "^Object contains": "it has the",
        "^Object missing required": "it lacks the",
        "^Expected": "expected",
        r">= 0(\.0)?": "that is not negative",
        r"`(\w+)`": r"“\1”",
    }.items():
        message = re.sub(jargon, words, message)
    if not keys or keys[-1] == "nodes":
        return message
    key = (renamed or {}).get(keys[-1], keys[-1])
    return f"in “{key}”, {message}"


def _criterion(written: str, statistics: Statistics) -> CriterionName:
    name = written.strip().lower() or statistics.default_criterion
    possible = [criterion for criterion in CRITERIA if criterion.fits(statistics)]
    for criterion in possible:
        if name == criterion.name or name in criterion.spellings:
            return criterion.name
    names = quoted([criterion.name for criterion in possible])
    raise SapwoodError(f"The criterion “{written}” does not fit what the leaves hold. Use {names}.")
