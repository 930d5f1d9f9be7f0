import csv
import io
import random

import pytest

from sapwood.model.common import limits
from sapwood.model.common.errors import BrokenRow, SapwoodError
from sapwood.model.tables import decoding
from sapwood.model.tables.delimited import Block, blocks_of
from sapwood.model.tables.files import parse_table
from sapwood.model.tree.attachment import Reading

CELLS = [
    "",
    "a",
    " b ",
    "é",
    '5" nail',
    '"x,y"',
    '"say ""hi"""',
    '"1\n2"',
    '"1\r\n2"',
    ' "p,q"',
    '"big" one',
    '""',
]


@pytest.mark.parametrize("seed", range(60))
def test_any_text_in_any_pieces_gives_the_cells_of_pythons_reader(seed):
    rng = random.Random(seed)
    end = rng.choice(["\n", "\r\n", "\r"])
    text = "".join(",".join(rng.choices(CELLS, k=rng.randint(1, 4))) + end for _ in range(12))
    data, size = text.encode(), rng.choice([1, 7, 40, 1000])
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    got = [row for block in blocks_of(pieces, ",", "t") for row in block.cells(4).rows()]
    records = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    assert got == [tuple(cell.strip() or None for cell in [*row, "", "", "", ""][:4]) for row in records]


def test_no_row_is_lost_after_a_very_long_cell():
    text = "x,notes\n" + "1,ok\n" * 100 + '2,"' + "long, " * 30_000 + '"\n' + "3,\n" * 899
    assert len(parse_table(text.encode(), "t.csv", Reading())) == 1000


@pytest.mark.parametrize("wrong", ["1,2,3", '1,"open', '"a,1\n2,2\n"b",3'])
def test_the_wrong_row_is_named_far_into_a_file(wrong, monkeypatch):
    monkeypatch.setattr(decoding, "PIECE_BYTES", 256)
    text = "x,y\n" + '1,"two\nlines"\n' * 200 + wrong + "\n" + "4,5\n" * 100
    with pytest.raises(BrokenRow, match=r"[Rr]ow 202 "):
        parse_table(text.encode(), "t.csv", Reading())


def test_too_many_cells_are_refused_before_the_body_is_parsed(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 1000)
    monkeypatch.setattr(Block, "refuse_long_rows", lambda *_: pytest.fail("the body was reached"))
    with pytest.raises(SapwoodError, match="Too many cells: 1,200"):
        parse_table(b"x,y\n" + b"1,2\n" * 600, "t.csv", Reading())
