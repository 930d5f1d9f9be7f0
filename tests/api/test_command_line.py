import json
import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

import sapwood
from helpers.trees import CORPUS
from sapwood.cli import main
from sapwood.resources import SAMPLES_FOLDER, example_path

TWO_LEVELS = str(example_path("two-levels"))


def run(*arguments, code="from sapwood.cli import main; raise SystemExit(main())", **variables):
    """In a process of its own, with no display."""
    environment = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_importance_prints_json(capsys):
    assert main(["importance", TWO_LEVELS, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "method": "mdi",
        "raw": {"F1": 9 / 32, "F2": 1 / 64},
        "shares": {"F1": 18 / 19, "F2": 1 / 19},
        "notes": [],
    }


def test_importance_prints_a_table(capsys):
    assert main(["importance", TWO_LEVELS]) == 0
    assert capsys.readouterr().out.splitlines()[2].split() == ["94.7%", "0.2813", "F1"]


@pytest.mark.parametrize(
    "command", [["importance", TWO_LEVELS, "-o"], ["draw", TWO_LEVELS, "-o"], ["--screenshot"]]
)
def test_pictures_need_no_display(tmp_path, command):
    result = run(*command, tmp_path / "out.png")
    assert result.returncode == 0, result.stderr
    assert QImage(str(tmp_path / "out.png")).width() > 900


def test_draw_folds_at_a_depth(tmp_path, qapp):
    assert main(["draw", TWO_LEVELS, "--depth", "1", "-o", str(tmp_path / "t.svg")]) == 0
    assert "+2 leaves" in (tmp_path / "t.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["importance", "absent.sapwood"], "Cannot open"),
        (["importance", TWO_LEVELS, "--method", "gain"], "stores no gains"),
        (["importance", TWO_LEVELS, "-o", "out.bmp"], "End the name in"),
        (["draw", TWO_LEVELS, "--tree", "3", "-o", "t.svg"], "numbered 1 to 1"),
        (["draw", TWO_LEVELS], "-o"),
        (["importance", str(CORPUS / "sk_export_dot" / "model.dot")], "Graphviz"),
    ],
)
def test_a_refusal_is_a_plain_line_and_status_two(arguments, cause, capsys, qapp):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_what_to_do():
    result = run()
    assert result.returncode == 2
    assert "xvfb-run" in result.stderr


def test_without_qt_libraries_the_window_says_what_to_install():
    result = run(
        code="import sys; sys.modules['PySide6.QtGui'] = None; from sapwood.cli import main; sys.exit(main())"
    )
    assert result.returncode == 2
    assert "apt install libegl1" in result.stderr


def test_files_open_without_qt_or_their_libraries():
    code = (
        "import sys, sapwood\n"
        "for path in sys.argv[1:]: sapwood.load(path).importance()\n"
        "print(*{'PySide6', 'sklearn', 'joblib', 'xgboost', 'lightgbm', 'numba'} & set(sys.modules))"
    )
    files = (
        "sk_pipeline/model.joblib",
        "sk_extratrees/model.skops",
        "xgb_wrapper_pickle/model.pkl",
        "lgb_multiclass/model.txt",
    )
    result = run(*(CORPUS / name for name in files), code=code)
    assert (result.returncode, result.stdout) == (0, "\n")


def test_show_blocks_a_script_until_the_window_closes():
    code = (
        "import sys, sapwood\n"
        "from PySide6.QtCore import QTimer\n"
        "from PySide6.QtWidgets import QApplication\n"
        "app = QApplication([]); timer = QTimer(); timer.timeout.connect(app.closeAllWindows)\n"
        "timer.start(50)\n"
        "print(sapwood.show(sys.argv[1]).isVisible())"
    )
    assert run(TWO_LEVELS, code=code, QT_QPA_PLATFORM="offscreen").stdout == "False\n"


def test_fit_then_importance_then_audit(tmp_path, capsys, qapp):
    table, document = str(SAMPLES_FOLDER / "houses.csv"), str(tmp_path / "m.sapwood")
    assert (
        main(["fit", table, "--target", "price", "--kind", "boosting", "--leave-out", "sold", "-o", document])
        == 0
    )
    assert "(300 rows)" in capsys.readouterr().out
    assert main(["importance", document, "--method", "permutation", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (list(printed["raw"]), printed["shares"]) == (["area_m2", "area_sqft", "age", "district"], None)
    assert (
        main(
            [
                "audit",
                document,
                "--data",
                table,
                "--target",
                "price",
                "--json",
                "-o",
                str(tmp_path / "a.html"),
            ]
        )
        == 0
    )
    audit = json.loads(capsys.readouterr().out)
    assert audit["groups"] == [["area_m2", "area_sqft"]]
    assert {each["name"]: each["verdict"] for each in audit["features"]}["age"] == "matters"
    assert "only the rows held out of it" in (tmp_path / "a.html").read_text("utf-8")


def test_fit_leaves_text_identifiers_out_unless_told_to_keep_them(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("name,x,y\n" + "".join(f"n{k},{k % 7},{k % 7 > 3}\n" for k in range(60)))
    command = ["fit", str(tmp_path / "t.csv"), "--target", "y", "-o", str(tmp_path / "m.sapwood")]
    for extra, features in (([], ["x"]), (["--type", "name=category"], ["name", "x"])):
        assert main([*command, *extra]) == 0
        assert "“name”" in capsys.readouterr().out
        assert sapwood.load(tmp_path / "m.sapwood").feature_names == features


def test_a_linked_table_and_an_imported_model_are_never_overwritten(tmp_path, capsys):
    table, document, model = (tmp_path / name for name in ("t.csv", "t.sapwood", "m.joblib"))
    table.write_text(text := "x,y\n" + "".join(f"{k},{k > 9}\n" for k in range(20)))
    assert main(["fit", str(table), "--target", "y", "-o", str(document)]) == 0
    assert main(["importance", str(document), "-o", str(table)]) == 2
    assert "never overwrites" in capsys.readouterr().err
    assert table.read_text() == text
    model.write_bytes((CORPUS / "sk_tree_gini" / "model.joblib").read_bytes())
    with pytest.raises(sapwood.SapwoodError, match="never overwrites"):
        sapwood.load(model).save(model)


def test_a_screenshot_never_overwrites_the_table_that_it_shows(tmp_path, capsys):
    table = tmp_path / "t.csv"
    table.write_text("x,y\n1,a\n2,b\n")
    assert main([str(table), "--screenshot", str(table)]) == 2
    assert "never overwrites" in capsys.readouterr().err
    assert table.read_text() == "x,y\n1,a\n2,b\n"
