import pytest
from PySide6.QtCore import QByteArray
from PySide6.QtSvg import QSvgRenderer

from sapwood.gui.inspector.formulas import SIZE, typeset, typesetter


@pytest.mark.parametrize(
    "latex",
    [
        r"= 1 - \left(\frac{1{,}015}{2{,}000{,}000}\right)^2",
        r"= \sum \frac{N_c}{N_t}\, i(c)",
        r"\approx -0.5 \, \log_2 \frac{1}{8}",
        r"\bar{y}",
    ],
)
def test_a_formula_takes_the_room_that_the_library_gives_its_latex(qapp, latex):
    plain = typesetter().Latex(latex, size=SIZE, color="#123456").svg()
    formula = typeset(latex, "#123456")
    box = QSvgRenderer(QByteArray(plain.encode())).viewBoxF()
    assert formula.box.getRect() == pytest.approx(box.getRect(), abs=0.02)
    assert formula.drawing.count("#123456") == plain.count("#123456")
