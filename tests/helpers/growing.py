from helpers.driver import LEFT


def grow_from(app, path, *choices):
    app.do("table", path)
    for name in (*choices, "Start"):
        app.click(name)
    app.activate(app.window)
    return app


def choose_feature(app, name):
    ranking = app.widget("ranked_splits")
    cells = [ranking.model().index(line, 0) for line in range(ranking.model().rowCount())]
    app.qtbot.mouseClick(
        ranking.viewport(),
        LEFT,
        pos=ranking.visualRect(next(c for c in cells if c.data().startswith(name))).center(),
    )
    app.settle()
