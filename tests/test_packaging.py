"""A wheel, built from the source archive as pip builds it, holds the whole app."""

import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_a_wheel_has_one_package_and_the_app_inside_it(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(tmp_path / "site")
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"engine"}
    sources = [ROOT / "app.py", ROOT / ".streamlit/config.toml"]
    sources += [*(ROOT / "pages").rglob("*.py"), *(ROOT / "assets").rglob("*.*")]
    assert {f"engine/_app/{path.relative_to(ROOT).as_posix()}" for path in sources} <= names
    find_app = "from engine.locations import app_folder; print(app_folder())"
    found = subprocess.check_output(
        [sys.executable, "-c", find_app], cwd=tmp_path / "site", text=True
    )
    assert Path(found.strip()) == tmp_path / "site/engine/_app"
