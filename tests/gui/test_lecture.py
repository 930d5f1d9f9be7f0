"""A presentation shows no answer before its step."""

from PySide6.QtCore import Qt

ONWARD = Qt.Key.Key_Space


def card(app, node):
    return app.window.canvas.scene.words(node)


def test_cards_and_chart_wait_for_the_steps(app):
    app.do("present")
    assert "adds ?" in card(app, 0)
    assert "Gini 0.5" not in card(app, 0)
    assert not app.window.chart.view.isVisible()
    app.keys(ONWARD)
    assert "Gini 0.5" in card(app, 0)
    assert "Gini 0.2188" not in card(app, 1)
    app.keys(ONWARD)
    assert "Gini 0.2188" in card(app, 1)
    app.keys(*[ONWARD] * 4)
    assert "adds 0.2813" in card(app, 0)
    assert "adds ?" in card(app, 1)
    assert [bar.result for bar in app.window.chart.found.bars] == ["raw 0.28125 · share ?", "raw ? · share ?"]
    app.keys(Qt.Key.Key_Left)
    assert "adds ?" in card(app, 0)
    app.keys(*[ONWARD] * 8)
    assert "adds 0.0156" in card(app, 1)
    assert app.window.chart.view.isVisible()


def test_a_leaf_gives_nothing_away_and_leaving_shows_all(app):
    app.do("present")
    app.click_node(4)
    assert "adds ?" in card(app, 0)
    app.do("present")
    assert "adds 0.2813" in card(app, 0)
    assert app.window.chart.view.isVisible()
    assert app.document.is_clean
