"""Where the built front-end modules are. The server offers them under `wuu/static/`."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
