import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = {"api": "sapwood", "gui": "sapwood/gui", "model": "sapwood/model", "resources": "sapwood/resources"}


def test_the_wheel_holds_every_source_file(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    sources = {
        f"{package}/{path.relative_to(tmp_path / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for path in (tmp_path / folder).rglob("*.*")
    }
    subprocess.run(["uv", "build", "--wheel", "--quiet"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("sapwood/")} == sources


def test_the_lock_file_names_only_public_registries():
    hosts = set(re.findall(r"\w+://([^/\"]*)", (ROOT / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}


def test_the_launch_imports_no_heavy_library():
    code = "import sys, sapwood.cli, sapwood.gui.shell.window; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"polars", "numba", "sklearn", "scipy", "networkx", "ziamath"}.isdisjoint(loaded)
