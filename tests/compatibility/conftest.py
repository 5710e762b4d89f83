"""These tests build on the reference's reader of headers, and the regression tests' runner."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "docs" / "reference"), str(ROOT / "tests" / "regression")]
