import polars as pl
from PySide6.QtWidgets import QAbstractButton

import sapwood
from sapwood.gui.pages.tree.split_panel import SplitPanel


def test_a_small_table_is_grown_to_its_end_and_has_no_control_for_missing_values(start):
    rows = pl.DataFrame({"x": [k / 2 for k in range(12)], "y": list("ab" * 6)})
    app = start(sapwood.fit(rows, "y", grown=False))
    app.open_tab("Other splits")
    app.click("Grow")
    assert len(app.selection.tree.shape.leaves) == 12
    buttons = app.window.findChild(SplitPanel).findChildren(QAbstractButton)
    assert "Own branch" not in [each.text() for each in buttons if each.isVisible()]
