"""Documents that Sapwood 0.1.0 saved, on tables that are now read otherwise, and the rows that it found."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import sapwood
from sapwood.model.common.notices import cautions
from sapwood.model.tables.files import parse_table, reading_for

FOLDER = Path(__file__).with_name("format_1")
FOUND = json.loads((FOLDER / "found_by_0.1.0.json").read_text("utf-8"))


@pytest.mark.parametrize("name", FOUND)
def test_the_same_rows_are_found_before_and_after_saving_again(name, tmp_path):
    path = shutil.copytree(FOLDER, tmp_path / "copy") / f"{name}.sapwood"
    for _ in range(2):
        model = sapwood.load(path)
        rows = model.with_attached_rows().dataset
        assert FOUND[name] == {
            "training": len(rows.training),
            "held_out": rows.heldout.index.tolist(),
            "values": np.nan_to_num(np.array(rows.heldout.columns), nan=-1).tolist(),
            "target": rows.heldout.target[:, 0].tolist(),
        }
        model.save(path)


def test_only_its_own_table_is_read_the_old_way():
    attachment = sapwood.load(FOLDER / "guesses.sapwood").ensemble.attachment
    assert [reading_for(FOLDER / name, attachment).edition for name in ("guesses.csv", "signs.csv")] == [1, 2]


def test_rows_that_were_lost_after_a_long_cell_stay_out_with_a_caution():
    text = "x,notes\n" + "1,ok\n" * 100 + '2,"' + "long," * 30_000 + '"\n' + "3,\n" * 899
    table = parse_table(text.encode(), "t.csv", sapwood.Reading(edition=1))
    assert len(table) == 100
    assert "row 102" in cautions(table.notes)[0]
