import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.mark.parametrize("failing", ["python", "pip"])
def test_make_run_says_which_systems_work(failing, tmp_path):
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    if failing == "pip":
        (tmp_path / ".venv/bin").mkdir(parents=True)
        (tmp_path / ".venv/bin/pip").symlink_to(shutil.which("false"))
    python = "false" if failing == "python" else sys.executable
    done = subprocess.run(
        ["make", "run", f"PYTHON={python}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "Python 3.11 to 3.14" in done.stderr) == (2, True)
    assert not (tmp_path / ".venv/serve").exists()
