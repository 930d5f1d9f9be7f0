"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

import sapwood
from sapwood.cli import main

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["api.md", "effects.md", "rows.md", "students.md"])
def test_examples_run(page, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(code, {})
    commands = blocks("commands.md" if page == "api.md" else page, "sh")
    for line in "".join(commands).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    for window in qapp.topLevelWidgets():
        window.close()


def test_the_reference_is_that_of_the_docstrings():
    page = runpy.run_path(ROOT / "scripts" / "make_reference.py")["page"]()
    assert page == (ROOT / "docs" / "api.md").read_text("utf-8"), "run scripts/make_reference.py"


def test_the_formats_example_opens(tmp_path):
    (tmp_path / "a.sapwood").write_text(blocks("document-format.md", "json")[0])
    assert sapwood.load(tmp_path / "a.sapwood").importance().raw == pytest.approx({"X1": 1 / 3})


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
