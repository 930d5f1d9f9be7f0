"""Documents as released versions saved them. These files are never rewritten."""

import json
from pathlib import Path

import numpy as np
import pytest

import sapwood
from helpers.trees import CORPUS
from sapwood.model.formats.document.records import VERSION

FOLDER = Path(__file__).parents[2] / "documents"
BY_HAND = {
    "three-way": ("outlook", 0.24674981977443933),
    "arrival-weight": ("X2", 0.12),
    "variance": ("X", 4),
    "twin": ("area_sqft", 0),
    "many-branches": ("plan", 0.125),  # Gini 0.375 at the root; 0, 0.5 and 0.5 in branches of 4, 2 and 2
}


def test_every_format_version_has_documents():
    assert sorted(int(folder.name) for folder in FOLDER.iterdir()) == list(range(1, VERSION + 1))


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.sapwood")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_saved_document_opens_whole(path):
    model = sapwood.load(path)
    assert model.ensemble.node_count == sum(
        len(tree["nodes"]) for tree in json.loads(path.read_bytes())["trees"]
    )
    if path.stem in BY_HAND:
        feature, raw = BY_HAND[path.stem]
        assert model.importance().raw[feature] == pytest.approx(raw)
    else:
        want = json.loads((CORPUS / path.stem / "expected.json").read_bytes())["raw_prediction"]
        np.testing.assert_allclose(
            model.predict_raw(CORPUS / path.stem / "data.csv"), want, rtol=2e-6, atol=1e-9
        )


def test_names_a_cutoff_and_kept_rows_open_with_their_document():
    model = sapwood.load(FOLDER / "2" / "many-branches.sapwood").with_attached_rows()
    assert len(model.dataset.training) == 8
    assert model.rules().names == ("Loyal", "Leaf 2", "Leaf 3")
    assert [model.rules().prediction(leaf) for leaf in range(3)] == ["no", "yes", "yes"]  # 50% is above 40%
