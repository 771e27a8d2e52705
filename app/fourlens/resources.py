"""Where the pages and starter models are: inside an installed wheel, or atop a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "templates").is_dir()
ROOT = _PACKAGE.parents[1] if IN_CHECKOUT else _PACKAGE
STARTERS = ROOT / "models" / "starters"
