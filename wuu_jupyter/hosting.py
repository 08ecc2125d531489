"""What the host in a server and an embedded one have in common."""

import os
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

import wuu_plugins

BUNDLED = Path(wuu_plugins.__file__).parent

SERVER_INFO = "WUU_SERVER_INFO"
"""The variable through which a server's notebook kernels find its info file."""


def default_home() -> Path:
    home = os.environ.get("WUU_HOME") or Path(jupyter_data_dir(), "wuu")
    return Path(home).expanduser().absolute()
