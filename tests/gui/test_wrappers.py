import joblib
import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.tree import DecisionTreeClassifier

from sapwood.gui.shell.part_chooser import PartChooser

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 2)), columns=["a", "b"])
Y = (X.a + RNG.normal(size=400) > 0).astype(int)


def test_a_part_is_chosen_from_a_list(app, tmp_path):
    members = [("wood", RandomForestClassifier(3)), ("<b>one", DecisionTreeClassifier(max_depth=2))]
    joblib.dump(VotingClassifier(members).fit(X, Y), tmp_path / "vote.joblib")
    app.do("open", tmp_path / "vote.joblib")
    chooser = app.window.findChild(PartChooser)
    app.qtbot.keyClick(chooser.parts, Qt.Key.Key_Down)
    button = chooser.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Open)
    app.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    app.settle()
    assert len(app.document.ensemble.trees) == 1
    assert "Part “<b>one” of vote.joblib" in app.window.windowTitle()


def test_the_score_page_starts_at_the_models_own_cut_off(start):
    forest = RandomForestClassifier(10, random_state=0)
    fitted = FixedThresholdClassifier(forest, threshold=0.2).fit(X[:200], Y[:200])
    app = start(fitted, X[200:], Y[200:])
    app.do("page_score")
    view = app.widget("cutoff")
    assert "the cut-off, 20%" in view.accessibleDescription()
    _, *rows = view.picture().table()
    assert [list(row[1:]) for row in rows] == confusion_matrix(Y[200:], fitted.predict(X[200:])).tolist()
