import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

import sapwood

TYPED = """
import io
import sys
import networkx as nx
import sapwood

graph = nx.DiGraph([(0, 1), (0, 2)], classes=["no", "<b>yes"])
graph.add_node(0, feature="晴れ & <script>")
graph.add_node(1, counts=[4, 0])
graph.add_node(2, counts=[1, 5])
model = sapwood.load(graph)
"""


def run(script):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    done = subprocess.run(
        [sys.executable, "-W", "error::DeprecationWarning", "-c", TYPED + script],
        env=environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()


def test_a_model_and_its_plots_are_drawn_without_qt():
    run("""
from xml.etree import ElementTree
assert "晴れ & <script>" in ElementTree.fromstring(model._repr_svg_()).itertext()
sapwood.plot(model.importance()).figure.savefig(io.BytesIO())
assert not [name for name in sys.modules if name.startswith(("PySide6", "shiboken6"))]
""")


def test_a_later_window_measures_its_own_fonts():
    run("""
model._repr_svg_()
from sapwood.gui.widgets.drawing.text import SMALL, width_of
from sapwood.qt_setup import application

app = application(needs_display=False)
from PySide6.QtGui import QFontMetricsF
from sapwood.gui.widgets.drawing.qt_text import font

assert width_of("no", SMALL) == sum(map(QFontMetricsF(font(SMALL)).horizontalAdvance, "no"))
""")


def test_a_deep_tree_is_folded(qapp):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a", "b"])
    svg = ElementTree.fromstring(sapwood.load(DecisionTreeRegressor().fit(X, X.a + X.b))._repr_svg_())
    assert float(svg.get("width")) < 1600 and float(svg.get("height")) < 1200
