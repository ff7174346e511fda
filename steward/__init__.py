"""The `steward` command."""

import sys
from pathlib import Path

# An installed wheel keeps the application's packages here, out of site-packages' top level.
_APP = Path(__file__).parent / "_app"
if (_APP / "models").is_dir():
    sys.path.insert(0, str(_APP))
