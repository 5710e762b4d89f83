"""The releases that freeze.py has recorded, each in a folder beside this file."""

import json
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/declarations.json"))


def recorded(release: str, name: str) -> Any:
    return json.loads((HERE / release / f"{name}.json").read_text())
